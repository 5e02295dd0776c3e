import type { CheckResult } from '../../contract/checks'
import type { Outcome } from '../../core/run/events'
import { judgeTarget, obstacleAtBase, outcomeOf } from '../../core/run/judge'
import { territoryOf, plannedSlice, sliceOf } from '../../core/run/lookup'
import { sliceTarget } from '../../core/run/targets'
import { findMatches } from '../../planning/matches'
import type { Engine, JobContext } from '../context'

async function alreadyDone(
  engine: Engine,
  id: string,
  base: CheckResult[],
  signal: AbortSignal,
): Promise<Outcome | null> {
  const state = engine.state()
  const { plan } = state
  const { tip } = state.progress
  const slice = sliceOf(state, id)
  const asked = slice.note !== null || slice.rerunAs !== null
  if (!plan.search || !plannedSlice(plan, id).matches || asked || obstacleAtBase(base, false)) return null
  if (tip === plan.base || (await findMatches(engine.repo, tip, plan.search, territoryOf(state, slice))).length > 0)
    return null
  const results = await engine.checker.check({ commit: tip, targets: [sliceTarget(plan, id)], signal })
  const context = { base, waived: [], allow: plan.settings.allow, strict: true }
  return outcomeOf(id, judgeTarget(results.get(id) ?? [], context), base)
}

/** Runs a slice's commands before any change, which is what gives a later failure its meaning. */
export async function prepare(engine: Engine, id: string, { signal, report }: JobContext): Promise<void> {
  const { plan, progress } = engine.state()
  const slice = sliceOf(engine.state(), id)
  const at = slice.backfill === 'tested' ? progress.tip : plan.base
  const screen = engine.screen({ slice: id, candidate: 1 })
  const run = async (): Promise<CheckResult[]> => {
    screen.print(`\x1b[2mBaseline at ${at.slice(0, 8)}\x1b[0m\n`)
    return engine.checker.baseline(sliceTarget(plan, id), at, { signal, print: screen.print }, slice.epoch === 0)
  }
  const checks = slice.baseline?.at === at ? slice.baseline.checks : await run()
  report({
    type: 'prepared',
    slice: id,
    baseline: { at, checks },
    alreadyDone: await alreadyDone(engine, id, checks, signal),
  })
}
