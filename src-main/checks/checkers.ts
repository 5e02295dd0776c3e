import type { CheckResult } from '../contract/checks'
import { copyIndex, detachHead } from '../slots/fill'
import { copyGitTemplate } from '../slots/git-dir'
import { createSlotPool } from '../slots/pool'
import type { Slot } from '../slots/slot'
import type { SlotSupply } from '../slots/supply'
import { withPermit } from '../system/permits'
import type { StepRunner, Subject, Watching } from './step-runner'

export interface CheckerRequest extends Watching {
  commit: string
  /** Where its HEAD should stand, if not at the commit. */
  head?: string
  subject: Subject
  urgent?: boolean
}

/** Lends a slot that no agent has ever been in, holding exactly one commit. */
export type Checkers = <T>(
  request: CheckerRequest,
  work: (slot: Slot, setupFailure: CheckResult | null) => Promise<T>,
) => Promise<T>

/** `permits` is the folder through which all runs on the machine share the limit. */
export function createCheckers(slots: SlotSupply, steps: StepRunner, limit: number, permits: string): Checkers {
  // With git directories of their own, so that no check or hook can reach the user's config, refs or stash.
  const pool = createSlotPool({ limit, make: () => slots.make(true), discard: slots.discard, mayGrow: slots.hasRoom })
  return async (request, work) => {
    const { commit, signal, subject, urgent = false } = request
    const key = await slots.installKey(commit)
    return pool.use({ signal, urgent, suits: (slot) => slot.installed === key }, (slot) =>
      withPermit(permits, limit, signal, async () => {
        const failed = await slots.prepare(slot, {
          commit,
          signal,
          runSetup: () => steps.setUp(slot, subject, request),
        })
        copyGitTemplate(slot.gitTemplate, slot.gitDir)
        await detachHead(slot, request.head ?? commit)
        copyIndex(slot, slot.gitDir)
        return work(slot, failed)
      }),
    )
  }
}
