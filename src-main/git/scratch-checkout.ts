import { copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Repo } from './repository'
import { gitText, runGit } from './runner'

/** A checkout that borrows the repository's objects and shares nothing else, so that deleting it leaves no trace. */
export async function scratchCheckout(repo: Repo, commit: string, dir: string): Promise<void> {
  mkdirSync(dir, { recursive: true })
  const place = { cwd: dir, env: repo.env }
  const format = await gitText(repo, ['rev-parse', '--show-object-format'])
  await runGit(place, ['init', '--quiet', `--object-format=${format}`])
  writeFileSync(join(dir, '.git/objects/info/alternates'), `${join(repo.commonDir, 'objects')}\n`)
  const shallow = join(repo.commonDir, 'shallow')
  if (existsSync(shallow)) copyFileSync(shallow, join(dir, '.git/shallow'))
  await runGit(place, ['checkout', '--quiet', '--detach', commit], { env: { GIT_LFS_SKIP_SMUDGE: '1' } })
}
