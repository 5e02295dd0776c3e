import type { ChangeSize, FileChange } from '../contract/checks'
import { recentAnswers } from '../system/recent'
import { type GitPlace, gitFields, runGit } from './runner'
import { treeOf } from './trees'

/** Comparing the lines of a larger file takes many times its size in memory, so it counts as binary. */
const SUMMARISE_LARGE = { config: ['core.bigFileThreshold=8m'] }

const STATUS: Record<string, FileChange['status']> = { A: 'added', D: 'deleted', R: 'renamed' }

/** Reads `diff-tree -z --raw --numstat`: every raw record, then a count for each in the same order. */
export function parseChanges(fields: readonly string[]): FileChange[] {
  const changes: FileChange[] = []
  const blob = (id: string): string | null => (/^0*$/.test(id) ? null : id)
  let at = 0
  const next = (): string => fields[at++] ?? ''
  while (fields[at]?.startsWith(':')) {
    const [oldMode = '', newMode = '', oldId = '', newId = '', letter = ''] = next().slice(1).split(' ')
    const status = STATUS[letter.charAt(0)] ?? 'modified'
    const from = status === 'renamed' ? next() : null
    const blobs = { oldBlob: blob(oldId), newBlob: blob(newId) }
    changes.push({ path: next(), from, status, oldMode, newMode, ...blobs, added: null, removed: null })
  }
  for (const change of changes) {
    const counts = /^(\d+)\t(\d+)\t/.exec(next())
    if (counts) Object.assign(change, { added: Number(counts[1]), removed: Number(counts[2]) })
    if (change.from !== null) at += 2
  }
  return changes
}

/** Saving, checking and committing a result all ask for the same changes. */
const recentChanges = recentAnswers<string[]>(64)

export async function changesBetween(place: GitPlace, from: string, to: string): Promise<FileChange[]> {
  if (from === to) return []
  const trees = await Promise.all([treeOf(place, from), treeOf(place, to)])
  const args = ['diff-tree', '-r', '-z', '-M', '--raw', '--numstat', ...trees]
  return parseChanges(
    await recentChanges([place.cwd, ...trees].join(' '), () => gitFields(place, args, SUMMARISE_LARGE)),
  )
}

/** Both sides of a rename are listed. */
export async function changedPaths(place: GitPlace, from: string, to: string): Promise<string[]> {
  return from === to ? [] : gitFields(place, ['diff-tree', '-r', '-z', '--name-only', from, to])
}

/** A patch that `git apply` takes, whatever the user's diff settings. */
export async function patchBetween(place: GitPlace, from: string, to: string, flags: string[] = []): Promise<Buffer> {
  return (
    await runGit(
      place,
      ['diff-tree', '-r', '-p', '-M', '--no-ext-diff', '--no-textconv', ...flags, from, to],
      flags.includes('--binary') ? {} : SUMMARISE_LARGE,
    )
  ).stdout
}

export function sizeOf(changes: readonly FileChange[]): ChangeSize {
  const sum = (side: 'added' | 'removed'): number => changes.reduce((total, change) => total + (change[side] ?? 0), 0)
  return { files: changes.length, added: sum('added'), removed: sum('removed') }
}
