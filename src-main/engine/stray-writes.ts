import { lstatSync } from 'node:fs'
import { join, relative, resolve } from 'node:path'
import { someOf } from '../core/plain-text'
import type { Repo } from '../git/repository'
import { gitFields } from '../git/runner'
import { goneFromStash, stashEntries } from '../git/stash'

/** The files that differ from HEAD, and git's settings, which a worktree shares. */
async function watchedFiles(repo: Repo): Promise<Map<string, string>> {
  const rows = await gitFields(repo, ['status', '--porcelain', '-z', '--no-renames', '-uall', '--ignore-submodules'])
  const paths = [...rows.map((row) => row.slice(3)), relative(repo.root, join(repo.commonDir, 'config'))]
  return new Map(
    paths.map((path) => {
      const stats = lstatSync(resolve(repo.root, path), { throwIfNoEntry: false })
      return [path, `${stats?.size} ${stats?.mtimeMs}`]
    }),
  )
}

/** Notices what changes in the user's own checkout while agents run. Sheaf cannot tell who did it, and undoes nothing. */
export function strayWriteWatch(repo: Repo, notice: (message: string) => void) {
  const read = () => Promise.all([watchedFiles(repo), stashEntries(repo)]).catch(() => null)
  let before: ReturnType<typeof read> | undefined
  let armed = false
  const reported = new Set<string>()
  return {
    /** To be awaited before an agent starts. */
    async arm(): Promise<void> {
      armed = true
      await (before ??= read())
    },
    isArmed: (): boolean => armed,
    /** With `last`, no agent is at work, so what changes from here on is the person's own doing. */
    async look(last: boolean): Promise<void> {
      const earlier = before
      if (last) [armed, before] = [false, undefined]
      const [then, stash] = (await earlier) ?? []
      if (!then || !stash) return
      const [now, gone] = await Promise.all([watchedFiles(repo), goneFromStash(repo, stash)]).catch(() => [])
      if (!now || !gone) return
      for (const { id, message } of gone) {
        notice(
          `"${message}" left your stash while agents were at work. If you did not take it, \`git stash store ${id}\` puts it back.`,
        )
      }
      const changed = [...now.keys()].filter((path) => then.get(path) !== now.get(path) && !reported.has(path))
      for (const path of changed) reported.add(path)
      if (changed.length === 0) return
      notice(
        `Files changed in your own checkout while agents were at work: ${someOf(changed)}. If you did not change them, an agent did.`,
      )
    },
  }
}
