import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { isInside, literalGlob, pathTest } from '../core/ownership'
import { lastName, reachOf } from '../core/plan/globs'
import { distinct } from '../core/plan/lists'
import type { Facts } from '../core/plan/types'
import { ignoredPaths, ignoredPathsListedIn } from '../git/checkout-facts'
import type { Repo } from '../git/repository'

const isFile = (path: string): boolean => !path.endsWith('/')
/** Copied dependencies would link back into the user's checkout, and let broken code pass. */
const isInstalled = (path: string): boolean => /(^|\/)(node_modules|\.venv)\//.test(path)

/** Finds the ignored files that `copy` and `.worktreeinclude` select. */
export async function filesToCopy(repo: Repo, globs: readonly string[]): Promise<Pick<Facts, 'copy' | 'copyOffers'>> {
  const patternFile = join(repo.root, '.worktreeinclude')
  const [ignored, listed] = await Promise.all([
    ignoredPaths(repo),
    existsSync(patternFile) ? ignoredPathsListedIn(repo, patternFile) : [],
  ])
  const reaches = globs.filter((glob) => !glob.startsWith('!')).map(reachOf)
  const folders = ignored
    .filter((path) => !isFile(path) && !isInstalled(path))
    .map((path) => path.slice(0, -1))
    .filter((dir) => reaches.some(({ base }) => isInside(dir, base) || (base !== '.' && isInside(base, dir))))
  const inFolders = folders.length > 0 ? await ignoredPaths(repo, folders) : []
  const selected = pathTest([
    ...listed.map(literalGlob),
    ...globs.flatMap((glob) => [glob, `${glob.replace(/\/\*\*$/, '')}/**`]),
  ])
  const files = distinct([...ignored, ...inFolders, ...listed]).filter((path) => isFile(path) && !isInstalled(path))
  return {
    copy: files.filter(selected).sort(),
    copyOffers: files.filter((path) => lastName(path).startsWith('.env') && !selected(path)),
  }
}
