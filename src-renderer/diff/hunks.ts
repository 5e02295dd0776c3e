/** A hunk as Monaco reports it: lines from 1, both ends included. An end of 0 means no lines, after the start. */
export interface LineChange {
  originalStartLineNumber: number
  originalEndLineNumber: number
  modifiedStartLineNumber: number
  modifiedEndLineNumber: number
}

const indexes = (start: number, end: number): [number, number] => (end === 0 ? [start, start] : [start - 1, end])

export const firstLine = (hunk: LineChange): number => Math.max(1, hunk.modifiedStartLineNumber)

export function hunkAt(hunks: readonly LineChange[], line: number): LineChange | undefined {
  // A deletion lies between two lines, and either of them stands for it.
  const lastLine = (hunk: LineChange): number => hunk.modifiedEndLineNumber || hunk.modifiedStartLineNumber + 1
  return hunks.findLast((hunk) => firstLine(hunk) <= line && line <= lastLine(hunk))
}

export function withoutHunk(before: string, after: string, hunk: LineChange): string {
  const lines = after.split('\n')
  const [start, end] = indexes(hunk.modifiedStartLineNumber, hunk.modifiedEndLineNumber)
  const original = before.split('\n').slice(...indexes(hunk.originalStartLineNumber, hunk.originalEndLineNumber))
  return lines.slice(0, start).concat(original, lines.slice(end)).join('\n')
}
