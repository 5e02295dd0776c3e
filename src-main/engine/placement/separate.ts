import { statSync } from 'node:fs'
import { join } from 'node:path'
import type { Watching } from '../../checks/step-runner'
import type { CheckResult } from '../../contract/checks'
import { editsWithoutInstall } from '../../core/plan/shell-lines'
import { plannedSlice } from '../../core/run/lookup'
import { sliceTarget } from '../../core/run/targets'
import { copyIndex, detachHead, setHead } from '../../slots/fill'
import { type PoolOptions, createSlotPool } from '../../slots/pool'
import { readSlotTree } from '../../slots/read-tree'
import { type Slot, agentGit, slotGit } from '../../slots/slot'
import { laneOf } from '../markers'
import type { Needs } from '../services'
import type { Placement, Placing } from './placement'

function indexStamp(slot: Slot): string {
  const stats = statSync(join(slot.gitDir, 'index'), { throwIfNoEntry: false })
  return `${stats?.ino} ${stats?.ctimeMs}`
}

/** A worktree or a clone for each candidate. */
export function separateSlots(
  { repo, ledger, slots, steps, branches }: Needs<'repo' | 'ledger' | 'slots' | 'steps' | 'branches'>,
  { reclaim, isStuck }: { reclaim: PoolOptions['reclaim']; isStuck(): boolean },
): Placement {
  const { placement, copy } = ledger.state().plan.settings
  const make = (number?: number): Promise<Slot> => slots.make(placement === 'clone', number)
  const pool = createSlotPool({
    get limit() {
      return ledger.state().plan.settings.workers
    },
    make,
    discard: slots.discard,
    reclaim,
    mayGrow: () => slots.hasRoom() || isStuck(),
  })

  async function arrange(
    slot: Slot,
    { pane, start, result, branch }: Placing,
    watching: Watching,
  ): Promise<CheckResult | null> {
    const subject = sliceTarget(ledger.state().plan, pane.slice)
    const { signal } = watching
    const runSetup = () => steps.setUp(slot, subject, watching)
    const failure = editsWithoutInstall(plannedSlice(ledger.state().plan, pane.slice))
      ? await slots.fill(slot, start, signal)
      : await slots.prepare(slot, { commit: start, signal, runSetup })
    if (failure) return failure
    await detachHead(slot, start)
    copyIndex(slot, slot.gitDir)
    if (result) await slotGit(repo, slot, ['read-tree', '--reset', '-u', result], { signal })
    if (slot.clone) await agentGit(slot, ['update-ref', `refs/heads/${branch}`, start])
    // A clone has a branch of its own, so a commit on the repository's can only be a person's.
    if ((await branches.point(branch, pane.slice, start, slot.clone ? 'leave' : 'work')) || slot.clone) {
      await setHead(slot, { branch })
    }
    return null
  }

  return {
    keyOf: laneOf,
    async place(placing, kept, watching) {
      const { slotNumber: number } = placing
      const lease =
        kept ??
        (await pool.lease({
          number,
          signal: watching.signal,
          suits: (slot) => slot.number === (number ?? slot.number),
        }))
      const { slot } = lease
      const failure = await arrange(slot, placing, watching).catch(async (error: unknown) => {
        await lease.discard()
        throw error
      })
      if (failure) lease.release()
      const stamp = indexStamp(slot)
      return (
        failure ?? {
          ...lease,
          read: ({ start, tree }) =>
            readSlotTree(repo, slot, { start, known: tree, copy, staged: indexStamp(slot) !== stamp }),
          leave: ({ start }) => detachHead(slot, start),
        }
      )
    },
  }
}
