import { setImmediate as letOthersRun } from 'node:timers/promises'
import type { PatternGroup, SliceChanges } from '../contract/review'
import type { RunView, SliceView } from '../contract/run'
import { type SignedHunk, fileHunks } from '../core/patterns/file-hunks'
import { groupHunks } from '../core/patterns/group'
import { parseChanges } from '../git/changes'
import { type GitPlace, gitFields } from '../git/runner'
import { readCode } from '../syntax/code'
import { loadSides } from './sides'

/** Bounds memory. */
const FILES_PER_READ = 200

/** A commit, then what to compare it with if not its parent, as `diff-tree --stdin` takes them. */
function commitsOf(slice: SliceView, withReady: boolean): string[] {
  if (!withReady || (slice.state !== 'ready' && slice.state !== 'landing')) return slice.commit ? [slice.commit] : []
  const chosen = slice.candidates.find((candidate) => candidate.number === slice.chosen)
  return chosen?.snapshot && chosen.start ? [chosen.snapshot, chosen.start] : []
}

/** What each landed slice changed, in one git call; `withReady` adds those that wait for their commit. */
export async function branchChanges(repo: GitPlace, view: RunView, withReady: boolean): Promise<SliceChanges[]> {
  const asked = view.slices
    .map((slice) => ({ slice: slice.id, notRun: slice.coverage?.missed ?? {}, commits: commitsOf(slice, withReady) }))
    .filter(({ commits }) => commits.length > 0)
  if (asked.length === 0) return []
  const input = asked.map(({ commits }) => `${commits.join(' ')}\n`).join('')
  const args = ['diff-tree', '--stdin', '--always', '-r', '-z', '-M', '--raw', '--numstat']
  const fields = await gitFields(repo, args, { input })
  let start = 0
  return asked.map(({ slice, notRun }, at) => {
    const next = asked[at + 1]?.commits[0]
    const end = next === undefined ? fields.length : fields.indexOf(next, start + 1)
    const files = parseChanges(fields.slice(start + 1, end))
    start = end
    return { slice, files, notRun }
  })
}

/** The review is asked for again whenever a slice lands, and only that slice's files are new. */
let lastRead = new Map<string, SignedHunk[]>()

export async function patternsOf(repo: GitPlace, changes: readonly SliceChanges[]): Promise<PatternGroup[]> {
  const files = changes.flatMap(({ slice, files }) =>
    files.map((file) => ({ slice, file, key: JSON.stringify([slice, file]) })),
  )
  const hunks = new Map(files.map(({ key }) => [key, lastRead.get(key) ?? []]))
  const unread = files.filter(({ key }) => !lastRead.has(key))
  for (let at = 0; at < unread.length; at += FILES_PER_READ) {
    const batch = unread.slice(at, at + FILES_PER_READ)
    const sidesOf = await loadSides(
      repo,
      batch.map(({ file }) => file),
    )
    for (const { slice, file, key } of batch) {
      hunks.set(key, fileHunks(slice, file, sidesOf(file), readCode))
      await letOthersRun()
    }
  }
  lastRead = hunks
  const missed = new Map(changes.map(({ slice, notRun }) => [slice, notRun]))
  return groupHunks([...hunks.values()].flat(), ({ slice, file, line, added, omitted }) =>
    (missed.get(slice)?.[file] ?? []).some((each) => each >= line && each < line + added.length + omitted),
  )
}
