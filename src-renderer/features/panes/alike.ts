import type { SliceView } from '../../../src-main/contract/run'
import { candidateOf } from './status'

export interface FailureGroup {
  /** The first member's reason, in its own words. */
  reason: string
  slices: string[]
}

const ERROR_LINE = /\b\w*(error|exception)\b.*[:\]]\s*\S|\bpanicked\b|\bcannot\b|\bnot found\b/i
/** Elsewhere a slice's name is a word like any other, as `logger` is in "logger is not defined". */
const NAMES_A_PLACE = /(^|\b(in|of|for|to|outside) )[`'"]?$/

const LINES_AFTER_A_COLON = 4

function errorIn(output: string): string | undefined {
  const lines = output
    // TAP puts a long message on the lines below its key.
    .replace(/\berror: [|>]-?\n/g, 'Error: ')
    .split('\n')
    .flatMap((line) => line.trim().replace(/\s+/g, ' ') || [])
  const at = lines.findIndex((line) => ERROR_LINE.test(line))
  // "Expected values to be equal:" alone would make one group of all failed assertions.
  return lines[at]?.endsWith(':') ? lines.slice(at, at + 1 + LINES_AFTER_A_COLON).join(' ') : lines[at]
}

/** What went wrong, without what differs from slice to slice: names, paths and numbers. */
function signatureOf(slice: SliceView): { signature: string; reason: string } | null {
  const check = candidateOf(slice).checks.find(({ status }) => status === 'failed')
  // A test's title is its own, but the error under it is shared by the slices that made the same mistake.
  const error = check?.command ? errorIn(check.detail) : undefined
  const reason = (error ?? check?.summary ?? slice.reason)?.trim()
  if (!reason) return null
  const general = reason
    .split(/([^\p{L}\p{N}_./@-]+)/u)
    .map((word, at, words) =>
      (word === slice.id && NAMES_A_PLACE.test(words.slice(0, at).join(''))) ||
      /\/|\.(\w?[jt]sx?|py|go|rs|json)\b/.test(word)
        ? '…'
        : word,
    )
    .join('')
    .replace(/…(, …)+/g, '…')
    .replace(/\b\d+(\.\d+)?\b/g, '#')
    .replace(/(# \w+?)e?s\b/g, '$1')
  return { signature: `${slice.verdict} ${check?.name} ${general}`, reason }
}

/** Slices that stopped for the same reason, the largest group first. One that is alone makes no group. */
export function failureGroups(slices: readonly SliceView[]): FailureGroup[] {
  const groups = new Map<string, FailureGroup>()
  for (const slice of slices) {
    const failure = slice.state === 'needs-you' ? signatureOf(slice) : null
    if (!failure) continue
    const group = groups.get(failure.signature) ?? { reason: failure.reason, slices: [] }
    group.slices.push(slice.id)
    groups.set(failure.signature, group)
  }
  return [...groups.values()]
    .filter((group) => group.slices.length > 1)
    .sort((a, b) => b.slices.length - a.slices.length)
}
