import type { FileChange } from '../../contract/checks'
import { type FileSide, type FileSides, type Hunk, fileNotes } from '../../contract/review'
import { isLockfile } from '../../ecosystems/file-kinds'
import type { Code, CodeReader } from './code'
import { type Signature, signatureOf } from './signature'
import { type Span, byStatement, splitChange, splitCode } from './split'

export interface SignedHunk {
  hunk: Hunk
  signature: Signature
  /** It lies in the tests that a source file holds. */
  isTest?: boolean
}

const CONTEXT_LINES = 2
const MAX_LINES = 30
const MAX_LINE_LENGTH = 400

/** Rust's test module and vitest's in-source tests, which by custom end their file. */
const TESTS_BEGIN = /^(#\[cfg\(test\)\]\s*(pub )?mod \w+ \{|if \(import\.meta\.vitest\))/

const UNSHOWN: Partial<Record<FileSide['kind'], string>> = {
  binary: 'Binary file',
  image: 'Image',
  'too-large': 'Very large file',
  submodule: 'Submodule',
}

const linesOf = (side: FileSide): string[] =>
  side.kind === 'text' && side.text !== '' ? side.text.replace(/\n$/, '').split('\n') : []

const endsOpen = (side: FileSide): boolean => side.kind === 'text' && side.text !== '' && !side.text.endsWith('\n')

const clipped = (lines: string[]): string[] =>
  lines.slice(0, MAX_LINES).map((line) => (line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line))

function codeOf(change: FileChange, { before, after }: FileSides, read: CodeReader): [Code, Code] | null {
  const old = before.kind === 'text' && read(change.from ?? change.path, before.text)
  const now = old && after.kind === 'text' && read(change.path, after.text)
  return old && now ? [old, now] : null
}

/** All that a slice did to one file, also what lines cannot show. */
export function fileHunks(slice: string, change: FileChange, sides: FileSides, read: CodeReader): SignedHunk[] {
  const before = linesOf(sides.before)
  const after = linesOf(sides.after)
  const name = change.path.slice(change.path.lastIndexOf('/') + 1)
  const ownNames = [slice, name.replace(/\..*/, '')]
  const hunk = (note: string | null, removed: string[] = [], added: string[] = []): Hunk => ({
    slice,
    file: change.path,
    line: 1,
    note,
    removed: clipped(removed),
    added: clipped(added),
    above: [],
    below: [],
    omitted: Math.max(0, removed.length - MAX_LINES) + Math.max(0, added.length - MAX_LINES),
  })
  const noted = (note: string, key = note): SignedHunk => ({ hunk: hunk(note), signature: { key, summary: note } })
  const whole = (note: string, removed: string[], added: string[]): SignedHunk => ({
    hunk: hunk(note, removed, added),
    signature: { key: `${note} ${signatureOf(removed, added, ownNames).key}`, summary: `${note}: ${name}` },
  })

  const found = fileNotes(change, sides).map((note) => noted(note))
  if (change.from !== null) {
    const { key, summary } = signatureOf([change.from], [change.path])
    const signature = { key: `renamed ${key}`, summary: `Renamed: ${summary}` }
    found.push({ hunk: hunk(`Renamed from ${change.from}`), signature })
  }
  if (change.oldBlob === change.newBlob) return found

  const unshown = UNSHOWN[sides.after.kind] ?? UNSHOWN[sides.before.kind]
  if (unshown) {
    const verb = change.status === 'added' || change.status === 'deleted' ? change.status : 'changed'
    return [...found, noted(`${unshown} ${verb}`, `${change.oldBlob} ${change.newBlob}`)]
  }
  if (change.status === 'added') return [...found, whole('New file', [], after)]
  if (change.status === 'deleted') return [...found, whole('File deleted', before, [])]
  if (endsOpen(sides.before) !== endsOpen(sides.after)) {
    found.push(noted(endsOpen(sides.after) ? 'Last newline removed' : 'Last newline added'))
  }

  const code = codeOf(change, sides, read)
  const spans = (code ? splitCode : splitChange)(before, after)
  const removedIn = (span: Span): string[] => before.slice(span.oldStart, span.oldEnd)
  const addedIn = (span: Span): string[] => after.slice(span.newStart, span.newEnd)
  // A regenerated lockfile has hundreds of hunks, which would bury everything else.
  if (isLockfile(change.path) && spans.length > 0) {
    return [...found, whole('Lockfile changed', spans.flatMap(removedIn), spans.flatMap(addedIn))]
  }
  const testsFrom = after.findIndex((line, at) => TESTS_BEGIN.test(`${line}\n${after[at + 1] ?? ''}`))
  const places = code ? byStatement(spans, ...code) : spans.map((span) => ({ changed: span, whole: span }))
  const excerptsOf = (span: Span) =>
    code && { before: code[0].excerpt(span.oldStart, span.oldEnd), after: code[1].excerpt(span.newStart, span.newEnd) }
  return found.concat(
    places.map(({ changed: span, whole: statement }, at) => ({
      hunk: {
        ...hunk(null, removedIn(span), addedIn(span)),
        line: span.newStart + 1,
        above: clipped(
          after.slice(Math.max(places[at - 1]?.changed.newEnd ?? 0, span.newStart - CONTEXT_LINES), span.newStart),
        ),
        below: clipped(after.slice(span.newEnd, places[at + 1]?.changed.newStart).slice(0, CONTEXT_LINES)),
      },
      signature: signatureOf(removedIn(statement), addedIn(statement), ownNames, excerptsOf(statement)),
      isTest: testsFrom >= 0 && span.newStart >= testsFrom,
    })),
  )
}
