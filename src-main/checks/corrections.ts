import { runInNewContext } from 'node:vm'
import type { CheckResult } from '../contract/checks'
import type { FileSide } from '../contract/review'
import type { Amendment } from '../contract/run'
import { fileHunks } from '../core/patterns/file-hunks'
import { patternOf } from '../core/patterns/group'
import { splitChange } from '../core/patterns/split'
import { cutLine, someOf } from '../core/plain-text'
import { isEnforced } from '../core/run/amendments'
import { ownCheck } from '../core/run/judge'
import { readCode } from '../syntax/code'
import type { ChangedFile, FileText } from './evidence/changed-file'

const REGEX_MS = 2000
const PLACES_SHOWN = 40

interface Place {
  path: string
  line: number
  text: string
}

function addedLines({ before, after }: ChangedFile): Place[] {
  if (!after) return []
  const lines = after.text.split('\n')
  return splitChange(before?.text.split('\n') ?? [], lines).flatMap(({ newStart, newEnd }) =>
    lines.slice(newStart, newEnd).map((text, at) => ({ path: after.path, line: newStart + at + 1, text })),
  )
}

/** Null if the regex runs away. */
function matching(places: Place[], source: string): Place[] | null {
  try {
    const context = { places, regex: new RegExp(source) }
    return runInNewContext('places.filter(({ text }) => regex.test(text))', context, { timeout: REGEX_MS }) as Place[]
  } catch {
    return null
  }
}

function sideOf(file: FileText | null): FileSide {
  if (!file) return { kind: 'absent' }
  const { bytes, text } = file
  return file.binary ? { kind: 'binary', bytes } : { kind: 'text', bytes, text, encoding: 'UTF-8', endings: 'LF' }
}

const hunksLike = (
  slice: string,
  files: readonly ChangedFile[],
  { pattern, bySyntax }: NonNullable<Amendment['rejects']>,
): Place[] =>
  files
    .flatMap(({ change, before, after }) =>
      fileHunks(slice, change, { before: sideOf(before), after: sideOf(after) }, bySyntax ? readCode : () => null),
    )
    .filter(({ signature }) => patternOf(signature) === pattern)
    .map(({ hunk }) => ({
      path: hunk.file,
      line: hunk.line,
      text: hunk.added[0] ?? hunk.removed[0] ?? hunk.note ?? '',
    }))

/** Whether a slice's change does what a person has ruled out. Null when nothing is. */
export function correctionCheck(
  slice: string,
  files: readonly ChangedFile[],
  amendments: readonly Amendment[],
): CheckResult | null {
  const enforced = amendments.filter(isEnforced)
  if (enforced.length === 0) return null
  const added = enforced.some(({ forbid }) => forbid) ? files.flatMap(addedLines) : []
  for (const { id, forbid, rejects } of enforced) {
    const forbidden = forbid === null ? [] : matching(added, forbid)
    if (!forbidden)
      return ownCheck('correction', 'failed', `The regex of amendment ${id} takes too long. Edit or withdraw it`)
    const places = [...forbidden, ...(rejects ? hunksLike(slice, files, rejects) : [])]
    if (places.length === 0) continue
    const what = forbidden.length > 0 ? `adds lines that match ${forbid}` : 'makes a change that was rejected'
    const lines = places
      .slice(0, PLACES_SHOWN)
      .map(({ path, line, text }) => `${path}:${line}: ${cutLine(text.trim(), 300)}`)
    const where = someOf(places.map(({ path, line }) => `${path}:${line}`))
    return ownCheck('correction', 'failed', `Against amendment ${id}, it ${what}: ${where}`, lines.join('\n'))
  }
  return ownCheck('correction', 'passed', 'It keeps to the corrections')
}
