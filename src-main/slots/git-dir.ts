import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readFileSync,
  readdirSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { withoutLogins } from '../confine/authority'
import { type Setting, configText, readConfig } from '../git/config'
import type { Repo } from '../git/repository'
import { gitText, runGit } from '../git/runner'
import { statsOf } from '../system/files'

/** These describe one git directory, not the user's habits. */
const NOT_INHERITED =
  /^(core\.(repositoryformatversion|bare|worktree|sparsecheckout\w*)|extensions\..*|include(if)?\..*|remote\..*\.(promisor|partialclonefilter))$/s

/**
 * Makes the pattern for git directories that borrow the repository's objects and share nothing that can be written.
 * Each has a copy of its refs, since build tools derive versions from tags, and of its settings as they apply there.
 */
export async function makeGitTemplate(repo: Repo, dir: string): Promise<string> {
  rmSync(dir, { recursive: true, force: true })
  mkdirSync(dir, { recursive: true })
  const place = { cwd: dir, env: repo.env }
  const [format, refs, config] = await Promise.all([
    gitText(repo, ['rev-parse', '--show-object-format']),
    gitText(repo, ['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/remotes', 'refs/tags']),
    readConfig(repo),
  ])
  await runGit(place, ['init', '-q', '--template=', `--object-format=${format}`], {
    env: { GIT_DEFAULT_REF_FORMAT: 'files' },
  })
  const gitDir = join(dir, '.git')
  writeFileSync(join(gitDir, 'objects/info/alternates'), `${join(repo.commonDir, 'objects')}\n`)
  const usersRefs = refs.split('\n').filter((line) => line !== '' && !line.includes(' refs/heads/sheaf/'))
  writeFileSync(join(gitDir, 'packed-refs'), usersRefs.map((line) => `${line}\n`).join(''))
  for (const name of ['shallow', 'info/exclude', 'info/attributes']) {
    if (existsSync(join(repo.commonDir, name))) cpSync(join(repo.commonDir, name), join(gitDir, name))
  }
  shareKeys(repo, gitDir)
  // What is set by a file that git reads here anyway needs no copy. That leaves the repository's, and `includeIf`.
  const readAnyway = new Set((await readConfig(place)).map(({ file }) => file))
  const inherited = config.filter(({ file, key }) => !readAnyway.has(file) && !NOT_INHERITED.test(key))
  const settings = withoutLogins(inherited.map(({ key, value }): Setting => [key, value]))
  appendFileSync(join(gitDir, 'config'), configText([...settings, ['lfs.storage', join(repo.commonDir, 'lfs')]]))
  return gitDir
}

/** git-crypt looks for its keys in the checkout's own git directory. */
export function shareKeys({ commonDir }: Repo, gitDir: string): void {
  if (existsSync(join(commonDir, 'git-crypt'))) symlinkSync(join(commonDir, 'git-crypt'), join(gitDir, 'git-crypt'))
}

function isCopyOf(original: string, copy: string, except: readonly string[] = []): boolean {
  const stats = statsOf(original)
  if (!stats || statsOf(copy)?.mode !== stats.mode) return false
  if (stats.isSymbolicLink()) return readlinkSync(original) === readlinkSync(copy)
  if (stats.isFile()) return statsOf(copy)?.size === stats.size && readFileSync(original).equals(readFileSync(copy))
  return [...new Set([...readdirSync(original), ...readdirSync(copy)])].every((name) =>
    except.includes(name) ? statsOf(join(copy, name))?.isFile() : isCopyOf(join(original, name), join(copy, name)),
  )
}

/** Replaces whatever is at `gitDir`, but for HEAD and the index, which are the caller's to write. */
export function copyGitTemplate(template: string, gitDir: string): void {
  if (isCopyOf(template, gitDir, ['HEAD', 'index'])) return
  rmSync(gitDir, { recursive: true, force: true })
  cpSync(template, gitDir, { recursive: true })
}

/** Brings a commit from a git directory of that kind into the repository. */
export async function importCommit(repo: Repo, gitDir: string, commit: string, parent: string): Promise<void> {
  const args = ['pack-objects', '-q', '--revs', '--local', '--stdout']
  const pack = await runGit(repo, args, { env: { GIT_DIR: gitDir }, input: `${commit}\n^${parent}\n` })
  await runGit(repo, ['unpack-objects', '-q'], { input: pack.stdout })
}
