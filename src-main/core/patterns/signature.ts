import { diffArrays } from 'diff'
import { type Alignment, type Excerpt, alignTrees, tokensOf } from './code'
import { titleOf } from './title'
import { MAX_CHANGED_TOKENS, isString, isWord, openStrings, tokenize } from './tokens'

/** Hunks with equal keys make the same change. */
export interface Signature {
  key: string
  summary: string
}

interface Edit {
  removed: string[]
  added: string[]
  /** Where punctuation stands is all that tells `f({ a }, b)` from `f(a, { b })`. */
  anchor: string
  /** Whether only a dot stands between it and the edit before. */
  member: boolean
}

const MAX_SUMMARY = 90

const indentOf = (lines: readonly string[]): string[] =>
  lines.filter((line) => line.trim() !== '').map((line) => /^\s*/.exec(line)?.[0] ?? '')

/** Indentation may be meaning in a language that has no grammar here. */
function indentShift(removed: readonly string[], added: readonly string[]): string {
  const before = indentOf(removed)
  const after = indentOf(added)
  const shifts = before.slice(0, before.length === after.length ? undefined : 1).map((old, at) => {
    const now = after[at] ?? old
    if (now === old) return ''
    return now.includes('\t') === old.includes('\t') ? String(now.length - old.length) : 'tabs'
  })
  return [...new Set(shifts)].join()
}

/** A statement that moves into or out of a block has changed, whatever its indentation. */
function depthShift({ depths: before }: Excerpt, { depths: after }: Excerpt): string {
  const shifts = before
    .slice(0, before.length === after.length ? undefined : 1)
    .map((old, at) => (after[at] ?? old) - old)
  return [...new Set(shifts)].map((shift) => shift || '').join()
}

/** Names each token that also stands on the other side by its order of appearance, and leaves the rest as they are. */
function carriedNames(whole: Alignment, before: string[]): (side: string[], at: number) => string {
  const members = (side: string[]): Set<string> => new Set(side.filter((_, at) => side[at - 1] === '.'))
  const onLeft = { all: new Set(whole.before), members: members(whole.before) }
  const onRight = { all: new Set(whole.after), members: members(whole.after) }
  const numbers = new Map<string, number>()
  return (side, at) => {
    const token = side[at] ?? ''
    const other = side === before ? onRight : onLeft
    if (side[at + 1] === '(' && whole.moved?.has(token) === false) return token
    // The `error` of a new `logger.error` is not carried over from a variable called `error`.
    if (!isWord(token) || !(side[at - 1] === '.' ? other.members : other.all).has(token)) return token
    if (!numbers.has(token)) numbers.set(token, numbers.size + 1)
    return `‹${numbers.get(token)}›`
  }
}

function alignTokens(oldTokens: string[], newTokens: string[]): Alignment | null {
  const [before, after] = [openStrings(oldTokens, newTokens), openStrings(newTokens, oldTokens)]
  const parts = diffArrays(before, after, { maxEditLength: MAX_CHANGED_TOKENS })
  return parts ? { parts, before, after } : null
}

function editsIn(alignment: Alignment): Edit[] {
  const { parts } = alignment
  const before = parts.flatMap(({ added, value }) => (added ? [] : value))
  const after = parts.flatMap(({ removed, value }) => (removed ? [] : value))
  const nameOf = carriedNames(alignment, before)
  const edits: Edit[] = []
  let [left, right] = [0, 0]
  let edit: Edit = { removed: [], added: [], anchor: '', member: false }
  const finish = (): void => {
    const changed = [...edit.removed, ...edit.added]
    if (changed.length === 0) return
    if (!changed.some(isWord) && (edit.removed.length === 0 || edit.added.length === 0)) {
      const previous = after[right - edit.added.length - 1] ?? ''
      const next = after[right] ?? ''
      if (/^[([{]/.test(changed.join(''))) edit.anchor = /^[(,]$/.test(previous) ? previous : ''
      else if (/[)\]}]$/.test(changed.join(''))) edit.anchor = /^[),]$/.test(next) ? next : ''
    }
    edits.push(edit)
    edit = { removed: [], added: [], anchor: '', member: false }
  }
  for (const part of parts) {
    if (part.removed) edit.removed.push(...part.value.map(() => nameOf(before, left++)))
    else if (part.added) edit.added.push(...part.value.map(() => nameOf(after, right++)))
    else {
      finish()
      edit.member = edits.length > 0 && part.value.join('') === '.'
      left += part.value.length
      right += part.value.length
    }
  }
  finish()
  return edits
}

/** The same edits twice on one line are the same change. */
function withoutRepeats(edits: Edit[]): Edit[] {
  const keys = edits.map((edit) => JSON.stringify(edit))
  const period = keys.findIndex(
    (_, last) => keys.length % (last + 1) === 0 && keys.every((key, at) => key === keys[at % (last + 1)]),
  )
  return edits.slice(0, period + 1)
}

/** Two renames around a dot read better as one: `console.log → logger.info`. */
function joinMembers(edits: readonly Edit[]): Edit[] {
  const isSwap = (edit: Edit): boolean => edit.removed.length > 0 && edit.added.length > 0
  return edits.reduce<Edit[]>((joined, edit) => {
    const last = joined.at(-1)
    if (!edit.member || !last || !isSwap(last) || !isSwap(edit)) return [...joined, edit]
    const removed = [...last.removed, '.', ...edit.removed]
    return joined.with(-1, { ...last, removed, added: [...last.added, '.', ...edit.added] })
  }, [])
}

const shortened = (text: string): string => (text.length > MAX_SUMMARY ? `${text.slice(0, MAX_SUMMARY)}…` : text)

/** Lines with nothing on the other side carry over only the names of their place, as in `getLogger('billing')`. */
function oneSided(sign: string, lines: readonly string[], written: string[], ownNames: readonly string[]): Signature {
  const tokens = written.map((token) =>
    isString(token) && ownNames.includes(token.slice(1, -1)) ? '‹own name›' : token,
  )
  const first = lines.find((line) => line.trim() !== '')?.trim() ?? 'blank lines'
  return { key: JSON.stringify([sign, tokens]), summary: shortened(`${sign} ${first}`) }
}

/** What a hunk alters, without the names and literals that it carries over. Read from its syntax trees if it has any. */
export function signatureOf(
  removed: readonly string[],
  added: readonly string[],
  ownNames: readonly string[] = [],
  code: { before: Excerpt; after: Excerpt } | null = null,
): Signature {
  const before = code ? tokensOf(code.before.tree) : tokenize(removed)
  const after = code ? tokensOf(code.after.tree) : tokenize(added)
  if ([...removed, ...added].every((line) => line.trim() === '')) return { key: 'blank', summary: 'Blank lines' }
  if (before.length === 0 && after.length > 0) return oneSided('+', added, after, ownNames)
  if (after.length === 0 && before.length > 0) return oneSided('−', removed, before, ownNames)
  const alignment = code ? alignTrees(code.before.tree, code.after.tree) : alignTokens(before, after)
  if (!alignment) return { key: JSON.stringify([removed, added]), summary: `Rewrites ${removed.length} lines` }
  const distinct = withoutRepeats(editsIn(alignment))
  const shift = code ? depthShift(code.before, code.after) : indentShift(removed, added)
  const key = JSON.stringify([distinct, shift])
  if (distinct.length === 0) return { key, summary: shift ? 'Indentation' : 'Formatting' }
  const joined = joinMembers(distinct)
  const isRename =
    joined.length <= 2 &&
    joined.every(({ removed, added }) => [removed, added].every((side) => /^[\p{L}\p{N}_$.]+$/u.test(side.join(''))))
  const renames = joined.map(({ removed, added }) => `${removed.join('')} → ${added.join('')}`).join(', ')
  return { key, summary: isRename ? shortened(renames) : titleOf(removed, added) }
}
