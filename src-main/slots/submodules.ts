import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { type GitPlace, gitFields, gitText, runGit } from '../git/runner'
import type { Slot } from './slot'

async function fillFrom(source: GitPlace, commit: string, target: string, index: string): Promise<void> {
  if (!existsSync(join(target, '.gitmodules'))) return
  const entries = await gitFields(source, ['ls-tree', '-r', '-d', '-z', '--full-tree', commit])
  for (const entry of entries) {
    const [, id, path] = /^160000 commit (\w+)\t(.*)$/s.exec(entry) ?? []
    // One that the user has not initialised stays empty here too: Sheaf fetches nothing.
    if (!id || !path || !existsSync(join(source.cwd, path, '.git'))) continue
    const inner = { cwd: join(source.cwd, path), env: source.env }
    if ((await runGit(inner, ['cat-file', '-e', id], { expect: [1, 128] })).code !== 0) continue
    const dir = join(target, path)
    const gitDir = await gitText(inner, ['rev-parse', '--absolute-git-dir'])
    for (const stale of [dir, index]) rmSync(stale, { recursive: true, force: true })
    mkdirSync(dir, { recursive: true })
    await runGit({ cwd: dir, env: source.env }, ['read-tree', '--reset', '-u', id], {
      env: { GIT_DIR: gitDir, GIT_WORK_TREE: dir, GIT_INDEX_FILE: index },
      config: ['core.sparseCheckout=false', 'core.splitIndex=false', 'submodule.recurse=false'],
    })
    await fillFrom(inner, id, dir, index)
  }
}

/** Submodules come as plain files from the user's own copies, so their pointers never show as changed. */
export function fillSubmodules(slot: Slot, commit: string): Promise<void> {
  return fillFrom(slot.repo, commit, slot.dir, join(slot.privateDir, 'submodule-index'))
}
