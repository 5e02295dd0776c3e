import type { ListedCommit } from '../contract/finish'
import { savedRefs } from '../core/branches'
import type { RunView } from '../contract/run'
import { configValue } from '../git/repository'
import { type GitPlace, gitFields, gitText, runGit } from '../git/runner'
import { resolveCommit, treeOf } from '../git/trees'

/** Where the finishing steps record what they did. */
export const finishRefs = (run: string): string => `${savedRefs(run)}/finish`

export async function contains(place: GitPlace, commit: string, ancestor: string): Promise<boolean> {
  return (await runGit(place, ['merge-base', '--is-ancestor', ancestor, commit], { expect: [1, 128] })).code === 0
}

/** Oldest first. `range` is as `git rev-list` takes it. */
export async function listCommits(place: GitPlace, range: string[]): Promise<ListedCommit[]> {
  const args = ['log', '-z', '--reverse', '--no-show-signature', '--format=%H %s', ...range, '--']
  return (await gitFields(place, args)).map((row) => {
    const space = row.indexOf(' ')
    return { id: row.slice(0, space), subject: row.slice(space + 1) }
  })
}

/** `commit-tree` ignores `commit.gpgSign`, so signing is asked for by name. */
export async function writeCommit(
  place: GitPlace,
  commit: { tree: string; parents: string[]; message: string; env?: Record<string, string> },
): Promise<string> {
  const signs = (await configValue(place, 'commit.gpgSign', 'bool')) === 'true'
  const args = [
    'commit-tree',
    ...(signs ? ['-S'] : []),
    ...commit.parents.flatMap((parent) => ['-p', parent]),
    commit.tree,
  ]
  return gitText(place, args, { input: `${commit.message.trimEnd()}\n`, env: commit.env })
}

/** Whether `commit` has all of the run's landed work: by its history, by Sheaf's own squash, or by its content. */
export async function holdsRun(place: GitPlace, commit: string, view: RunView): Promise<boolean> {
  if (await contains(place, commit, view.tip)) return true
  const squashed = await resolveCommit(place, `${finishRefs(view.name)}/merged/${view.tip}`)
  if (squashed && (await contains(place, commit, squashed))) return true
  const merged = await runGit(place, ['merge-tree', '--write-tree', commit, view.tip], { expect: [1, 128] })
  return merged.code === 0 && merged.stdout.toString().trim() === (await treeOf(place, commit))
}
