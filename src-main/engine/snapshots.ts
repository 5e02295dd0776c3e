import { safeName, savedRefs } from '../core/branches'
import type { Snapshot } from '../core/run/state'
import { changesBetween, sizeOf } from '../git/changes'
import { ownCommit } from '../git/objects'
import { setRef } from '../git/refs'
import type { Engine } from './context'

/** Keeps a commit for as long as the run's refs exist. `group` is a slice's id, or a word for what it is. */
export function keepCommit(engine: Engine, group: string, commit: string): Promise<void> {
  const ref = `${savedRefs(engine.state().plan.name)}/saved/${safeName(group)}/${commit.slice(0, 12)}`
  return setRef(engine.repo, ref, commit)
}

export async function saveTree(engine: Engine, slice: string, start: string, tree: string): Promise<Snapshot> {
  const commit = await ownCommit(engine.repo, tree, start, `Saved work of ${slice}`)
  const [changes] = await Promise.all([changesBetween(engine.repo, start, tree), keepCommit(engine, slice, commit)])
  return { commit, tree, size: sizeOf(changes) }
}
