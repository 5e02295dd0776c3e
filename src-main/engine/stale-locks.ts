import { existsSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { savedRefs } from '../core/branches'
import type { Repo } from '../git/repository'

/** A git that was killed leaves its lock behind. Only the run's owner writes these refs, and that is now this process. */
export function removeStaleLocks(repo: Repo, run: string): void {
  for (const refs of [`refs/heads/sheaf/${run}`, savedRefs(run)]) {
    const dir = join(repo.commonDir, refs)
    if (!existsSync(dir)) continue
    for (const path of readdirSync(dir, { recursive: true, encoding: 'utf8' })) {
      if (path.endsWith('.lock')) rmSync(join(dir, path), { force: true })
    }
  }
}
