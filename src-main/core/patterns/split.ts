import { diffArrays } from 'diff'
import { sum } from '../plan/lists'
import type { Code } from './code'
import { isWord, tokenize } from './tokens'

/** Lines `[oldStart, oldEnd)` became lines `[newStart, newEnd)`, counted from 0. */
export interface Span {
  oldStart: number
  oldEnd: number
  newStart: number
  newEnd: number
}

interface Statement {
  end: number
  tokens: string[]
}

const MAX_CHANGED_LINES = 1000
const MAX_PAIRINGS = 10_000
/** The share of tokens that two statements must have in common for one to be an edit of the other. */
const MIN_LIKENESS = 0.35

/** A change too large to compare at once is cut near its middle, at a line that both sides have once if there is one. */
function inHalves(before: string[], after: string[]): Span[] {
  const once = (lines: string[]): Map<string, number> => {
    const places = new Map<string, number>()
    lines.forEach((line, at) => places.set(line, places.has(line) ? -1 : at))
    return places
  }
  const [left, right, middle] = [once(before), once(after), before.length >> 1]
  const isAnchor = (line: string): boolean => (left.get(line) ?? -1) >= 0 && (right.get(line) ?? -1) >= 0
  const anchor = before.slice(middle, middle + (middle >> 1)).find(isAnchor)
  const [oldAt, newAt] =
    anchor === undefined ? [middle, after.length >> 1] : [left.get(anchor) ?? 0, right.get(anchor) ?? 0]
  const later = changedSpans(before.slice(oldAt), after.slice(newAt)).map((span) => ({
    oldStart: span.oldStart + oldAt,
    oldEnd: span.oldEnd + oldAt,
    newStart: span.newStart + newAt,
    newEnd: span.newEnd + newAt,
  }))
  return [...changedSpans(before.slice(0, oldAt), after.slice(0, newAt)), ...later]
}

function changedSpans(before: string[], after: string[]): Span[] {
  if (before.length === 0 || after.length === 0)
    return before.length + after.length > 0
      ? [{ oldStart: 0, oldEnd: before.length, newStart: 0, newEnd: after.length }]
      : []
  const parts = diffArrays(before, after, { maxEditLength: MAX_CHANGED_LINES })
  if (!parts) return inHalves(before, after)
  const spans: Span[] = []
  let [left, right] = [0, 0]
  let open: Span | null = null
  for (const part of parts) {
    if (!part.added && !part.removed) open = null
    else if (!open) spans.push((open = { oldStart: left, oldEnd: left, newStart: right, newEnd: right }))
    if (!part.added) left += part.value.length
    if (!part.removed) right += part.value.length
    if (open) Object.assign(open, { oldEnd: left, newEnd: right })
  }
  return spans
}

/** With `unwrap`, a call that a formatter spread over several lines is one statement. */
function statements(lines: string[], start: number, end: number, unwrap: boolean): Statement[] {
  const found: Statement[] = []
  let tokens: string[] = []
  let depth = 0
  for (let at = start; at < end; at++) {
    for (const token of tokenize([lines[at] ?? ''])) {
      tokens.push(token)
      if (token === '(' || token === '[') depth++
      if (token === ')' || token === ']') depth = Math.max(0, depth - 1)
    }
    if (unwrap && depth > 0 && at < end - 1) continue
    found.push({ end: at + 1, tokens })
    tokens = []
  }
  return found
}

function likeness(a: string[], b: string[]): number {
  const weight = (token: string): number => (isWord(token) ? 2 : 1)
  const total = [...a, ...b].reduce((sum, token) => sum + weight(token), 0)
  const unmatched = new Map<string, number>()
  for (const token of a) unmatched.set(token, (unmatched.get(token) ?? 0) + 1)
  let shared = 0
  for (const token of b) {
    const left = unmatched.get(token) ?? 0
    if (left > 0) shared += 2 * weight(token)
    unmatched.set(token, left - 1)
  }
  return total === 0 ? 0 : shared / total
}

/** The pairing, in order, with the most likeness in all. */
function pairUp(olds: Statement[], news: Statement[]): [old: number, now: number][] {
  const width = news.length + 1
  const table = new Float64Array((olds.length + 1) * width)
  const best = (i: number, j: number): number => table[i * width + j] ?? 0
  for (let i = olds.length - 1; i >= 0; i--) {
    for (let j = news.length - 1; j >= 0; j--) {
      const like = likeness(olds[i]?.tokens ?? [], news[j]?.tokens ?? [])
      const paired = like >= MIN_LIKENESS ? like + best(i + 1, j + 1) : 0
      table[i * width + j] = Math.max(paired, best(i + 1, j), best(i, j + 1))
    }
  }
  const pairs: [number, number][] = []
  for (let i = 0, j = 0; i < olds.length && j < news.length;) {
    if (best(i, j) === best(i + 1, j)) i++
    else if (best(i, j) === best(i, j + 1)) j++
    else pairs.push([i++, j++])
  }
  return pairs
}

/** Changes that merely touch are separate changes: three calls in a row are three hunks. */
function separate(span: Span, before: string[], after: string[]): Span[] {
  const oldLines = span.oldEnd - span.oldStart
  const newLines = span.newEnd - span.newStart
  if (oldLines * newLines <= 1) return [span]
  if (oldLines * newLines > MAX_PAIRINGS) {
    const [oldAt, newAt] = [span.oldStart + (oldLines >> 1), span.newStart + (newLines >> 1)]
    const halves = [
      { ...span, oldEnd: oldAt, newEnd: newAt },
      { ...span, oldStart: oldAt, newStart: newAt },
    ]
    return halves.flatMap((half) => separate(half, before, after))
  }
  const olds = statements(before, span.oldStart, span.oldEnd, oldLines !== newLines)
  const news = statements(after, span.newStart, span.newEnd, oldLines !== newLines)
  const pieces: Span[] = []
  let { oldStart, newStart } = span
  const cut = (oldEnd = oldStart, newEnd = newStart): void => {
    if (oldEnd > oldStart || newEnd > newStart) pieces.push({ oldStart, oldEnd, newStart, newEnd })
    oldStart = oldEnd
    newStart = newEnd
  }
  for (const [i, j] of pairUp(olds, news)) {
    cut(olds[i - 1]?.end, news[j - 1]?.end)
    cut(olds[i]?.end, news[j]?.end)
  }
  cut(span.oldEnd, span.newEnd)
  return pieces
}

/** Every changed line is in exactly one span. */
export function splitChange(before: string[], after: string[]): Span[] {
  return changedSpans(before, after).flatMap((span) => separate(span, before, after))
}

/** The same for code. Indentation tells one `}` from another, unless most of the change is layout, where it misleads. */
export function splitCode(before: string[], after: string[]): Span[] {
  const bare = (lines: string[]): string[] => lines.map((line) => line.trim().replace(/[,;]$/, '').replaceAll('"', "'"))
  const sizeOf = (spans: Span[]): number =>
    sum(spans.map((span) => span.oldEnd - span.oldStart + span.newEnd - span.newStart))
  const [asWritten, inSubstance] = [splitChange(before, after), splitChange(bare(before), bare(after))]
  if (sizeOf(asWritten) <= 2 * sizeOf(inSubstance)) return asWritten
  const end = { oldStart: before.length, oldEnd: before.length, newStart: after.length, newEnd: after.length }
  const spans: Span[] = []
  let [old, now] = [0, 0]
  for (const span of [...inSubstance, end]) {
    for (; old < span.oldStart; old++, now++) {
      if (before[old] !== after[now]) spans.push({ oldStart: old, oldEnd: old + 1, newStart: now, newEnd: now + 1 })
    }
    if (span !== end) spans.push(span)
    ;[old, now] = [span.oldEnd, span.newEnd]
  }
  return spans
}

/** Changed lines, and the statements that they are part of. */
export interface StatementSpan {
  changed: Span
  whole: Span
}

/** Joins the changes within one statement, so that it is one hunk on however many lines it is written. */
export function byStatement(spans: readonly Span[], before: Code, after: Code): StatementSpan[] {
  const breaks = (old: number, now: number): boolean => before.breaksAt(old) && after.breaksAt(now)
  const found: StatementSpan[] = []
  let open: StatementSpan | null = null
  for (const [at, span] of spans.entries()) {
    let [up, down] = [0, 0]
    const above = span.oldStart - (found.at(-1)?.whole.oldEnd ?? 0)
    if (!open) while (up < above && !breaks(span.oldStart - up, span.newStart - up)) up++
    const below = (spans[at + 1]?.oldStart ?? Infinity) - span.oldEnd
    while (down <= below && !breaks(span.oldEnd + down, span.newEnd + down)) down++
    const first: StatementSpan = open ?? {
      changed: span,
      whole: { ...span, oldStart: span.oldStart - up, newStart: span.newStart - up },
    }
    open = {
      changed: { ...first.changed, oldEnd: span.oldEnd, newEnd: span.newEnd },
      whole: { ...first.whole, oldEnd: span.oldEnd + down, newEnd: span.newEnd + down },
    }
    if (down > below) continue
    found.push(open)
    open = null
  }
  return found
}
