import { diffArrays } from 'diff'
import { MAX_CHANGED_TOKENS, openStrings } from './tokens'

/** A syntax tree without its layout. A piece with no parts is one token. */
export interface Piece {
  /** The same for the same code. A token's is its text. */
  id: string
  kind: string
  isCall: boolean
  parts: Piece[]
}

/** The code on some lines. */
export interface Excerpt {
  tree: Piece
  /** How many blocks lie around each of its statements. */
  depths: number[]
}

/** A file that parses. Lines are counted from 0. */
export interface Code {
  /** Whether the start of this line lies between statements. */
  breaksAt(line: number): boolean
  excerpt(start: number, end: number): Excerpt
}

/** Null when the language has no grammar, or the text does not parse. */
export type CodeReader = (path: string, text: string) => Code | null

/** A stretch of tokens that stays, goes or comes. */
export interface Part {
  value: string[]
  added: boolean
  removed: boolean
}

export interface Alignment {
  parts: Part[]
  /** All that each side holds, also inside the expressions that stand as one token. */
  before: string[]
  after: string[]
  /** What goes in one place and comes in another. A function's name is carried over only so, and not by being called twice. */
  moved?: Set<string>
}

export const tokensOf = ({ id, parts }: Piece): string[] =>
  parts.length > 0 ? parts.flatMap(tokensOf) : id ? [id] : []

const idsIn = (piece: Piece): string[] => [piece.id, ...piece.parts.flatMap(idsIn)]

const linesUp = (a: Piece, b: Piece): boolean =>
  a.parts.length > 0 && a.kind === b.kind && a.parts.length === b.parts.length

/** The smallest call that holds every difference, so that the code around it does not count. */
function narrowed(before: Piece, after: Piece): [Piece, Piece] {
  let found: [Piece, Piece] = [before, after]
  for (let [a, b] = found; linesUp(a, b);) {
    const others = b.parts
    const differing = a.parts.flatMap((part, at) => (part.id === others[at]?.id ? [] : [[part, others[at]]]))
    const [[old, now] = []] = differing
    if (differing.length !== 1 || !old || !now) break
    ;[a, b] = [old, now]
    if (a.isCall && b.isCall) found = [a, b]
  }
  return found
}

/** Pairs two trees off node by node. An expression that both hold is one token. Null for a rewrite. */
export function alignTrees(wholeBefore: Piece, wholeAfter: Piece): Alignment | null {
  const [before, after] = narrowed(wholeBefore, wholeAfter)
  const [oldTokens, newTokens] = [tokensOf(before), tokensOf(after)]
  const inBefore = new Set(idsIn(before))
  const carried = new Map(idsIn(after).flatMap((id, at) => (inBefore.has(id) ? [[id, `$carried${at}`]] : [])))
  const nameOf = ({ id, parts }: Piece): string | undefined =>
    parts.length > 0 && parts[0]?.id !== '(' ? carried.get(id) : undefined
  const flat = (piece: Piece): string[] => {
    const name = nameOf(piece)
    return name ? [name] : piece.parts.length > 0 ? piece.parts.flatMap(flat) : tokensOf(piece)
  }
  const parts: Part[] = []

  function align(a: Piece, b: Piece): boolean {
    if (linesUp(a, b) && !nameOf(a) && !nameOf(b)) return a.parts.every((part, at) => align(part, b.parts[at] ?? part))
    const sides = [openStrings(flat(a), newTokens), openStrings(flat(b), oldTokens)] as const
    const found = diffArrays(...sides, { maxEditLength: MAX_CHANGED_TOKENS })
    for (const { value, added, removed } of found ?? []) {
      const last = parts.at(-1)
      if (last?.added === added && last.removed === removed) last.value.push(...value)
      else parts.push({ value, added, removed })
    }
    return found !== undefined
  }

  if (!align(before, after)) return null
  const gone = new Set(parts.flatMap(({ removed, value }) => (removed ? value : [])))
  return {
    parts,
    moved: new Set(parts.flatMap(({ added, value }) => (added ? value.filter((token) => gone.has(token)) : []))),
    before: [...openStrings(oldTokens, newTokens), ...carried.values()],
    after: [...openStrings(newTokens, oldTokens), ...carried.values()],
  }
}
