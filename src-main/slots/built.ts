import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { treeOf } from '../git/trees'
import { runProgram } from '../system/program'
import type { Slot } from './slot'

// What set-up built from the sources serves again only for the same tree, and only as set-up left it.

const SEARCH_MS = 60_000

const stampOf = (slot: Slot): string => join(slot.privateDir, 'setup-ended')

export async function noteBuilt(slot: Slot, commit: string, paths: string[]): Promise<void> {
  writeFileSync(stampOf(slot), commit)
  slot.built = { tree: await treeOf(slot.repo, commit), paths }
}

export async function isBuiltFor(slot: Slot, commit: string): Promise<boolean> {
  if (!slot.built || slot.built.tree !== (await treeOf(slot.repo, commit))) return false
  const words = ['find', ...slot.built.paths.map((path) => `./${path}`), '-cnewer', stampOf(slot), '-print', '-quit']
  const { code, stdout } = await runProgram({
    words,
    cwd: slot.dir,
    env: { PATH: '/usr/bin:/bin' },
    timeoutMs: SEARCH_MS,
  })
  return code === 0 && stdout.length === 0
}
