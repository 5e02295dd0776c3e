import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import { someOf } from '../core/plain-text'
import type { Repo } from '../git/repository'
import { gitFields } from '../git/runner'

async function dirtyFiles(repo: Repo): Promise<Map<string, string>> {
  const rows = await gitFields(repo, ['status', '--porcelain', '-z', '--no-renames', '-uall', '--ignore-submodules'])
  return new Map(
    rows.map((row) => {
      const stats = lstatSync(join(repo.root, row.slice(3)), { throwIfNoEntry: false })
      return [row.slice(3), `${stats?.size} ${stats?.mtimeMs}`]
    }),
  )
}

/** Notices files that change in the user's own checkout while agents run. Sheaf cannot tell who did it, and undoes nothing. */
export function strayWriteWatch(repo: Repo, notice: (message: string) => void) {
  const read = (): Promise<Map<string, string> | null> => dirtyFiles(repo).catch(() => null)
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
      const [then, now] = earlier ? [await earlier, await read()] : []
      if (!then || !now) return
      const changed = [...now.keys()].filter((path) => then.get(path) !== now.get(path) && !reported.has(path))
      for (const path of changed) reported.add(path)
      if (changed.length === 0) return
      notice(
        `Files changed in your own checkout while agents were at work: ${someOf(changed)}. If you did not change them, an agent did.`,
      )
    },
  }
}
