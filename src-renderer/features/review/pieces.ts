import { diffArrays } from 'diff'

/** A run of characters with one look. */
export interface Piece {
  text: string
  colour: string | undefined
  changed: boolean
}

const MAX_EDITS = 400

const wordsOf = (lines: readonly string[]): string[] => lines.join('\n').match(/[\w$]+|[^]/gu) ?? []

/** For each side of a hunk, whether each character of its lines, joined by newlines, is part of the change. */
export function changedCharacters(removed: readonly string[], added: readonly string[]): [boolean[], boolean[]] {
  const sides: [boolean[], boolean[]] = [[], []]
  if (removed.length === 0 || added.length === 0) return sides
  for (const part of diffArrays(wordsOf(removed), wordsOf(added), { maxEditLength: MAX_EDITS }) ?? []) {
    const marks = Array.from({ length: part.value.join('').length }, () => part.added || part.removed)
    if (!part.added) sides[0].push(...marks)
    if (!part.removed) sides[1].push(...marks)
  }
  return sides
}

/** Cuts a line wherever its colour changes, or a change begins or ends. */
export function piecesOf(
  line: string,
  tokens: readonly { offset: number; colour: string | undefined }[],
  changed: readonly boolean[],
): Piece[] {
  const pieces: Piece[] = []
  for (let at = 0, token = 0; at < line.length; at++) {
    while ((tokens[token + 1]?.offset ?? Infinity) <= at) token++
    const look = { colour: tokens[token]?.colour, changed: changed[at] ?? false }
    const last = pieces.at(-1)
    if (last && last.colour === look.colour && last.changed === look.changed) last.text += line.charAt(at)
    else pieces.push({ text: line.charAt(at), ...look })
  }
  return pieces
}
