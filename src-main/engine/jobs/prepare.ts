import type { CheckResult } from '../../contract/checks'
import { isSource } from '../../core/plan/path-kinds'
import { goesAheadOfBaseline } from '../../core/run/baseline'
import type { Outcome } from '../../core/run/events'
import { judgeTarget, obstacleAtBase, outcomeOf } from '../../core/run/judge'
import { leadOf, plannedSlice, sliceOf, territoryOf, unlandedBefore } from '../../core/run/lookup'
import type { Baseline } from '../../core/run/state'
import { sliceTarget } from '../../core/run/targets'
import { listTree } from '../../git/trees'
import { findMatches } from '../../search/matches'
import { withoutRuns } from '../checks'
import type { JobContext } from '../job-runner'
import type { Needs, Saving } from '../services'
import { watchOf } from './evidence'
import { combine } from './together'

const MOST_WATCHED = 200

type Preparing = Needs<'repo' | 'ledger' | 'checks' | 'screen' | 'scratch'>

/** Whether earlier slices have removed all of its matches. */
async function hasNothingLeft({ repo, ledger }: Preparing, id: string): Promise<boolean> {
  const state = ledger.state()
  const { plan } = state
  const { tip } = state.progress
  const slice = sliceOf(state, id)
  const asked = slice.requests.note !== null || slice.requests.rerunAs !== null
  if (!plan.search || !plannedSlice(plan, id).matches || asked || tip === plan.base) return false
  return (await findMatches(repo, tip, plan.search, territoryOf(state, slice))).length === 0
}

async function outcomeAtTip(needs: Preparing, id: string, base: CheckResult[], signal: AbortSignal): Promise<Outcome> {
  const { plan, progress } = needs.ledger.state()
  const results = await needs.checks.run({ commit: progress.tip, targets: [sliceTarget(plan, id)], signal })
  return outcomeOf(id, judgeTarget(results.get(id) ?? [], { base, waived: [], strict: true }), base)
}

/** The files from which the change may delete code, whose baseline then shows whether that code was dead. */
async function filesAtStake({ repo, ledger }: Needs<'repo' | 'ledger'>, id: string, at: string): Promise<string[]> {
  const { search } = ledger.state().plan
  const territory = territoryOf(ledger.state(), sliceOf(ledger.state(), id))
  // The slices of a circle may share one baseline.
  const isShared = search !== null && plannedSlice(ledger.state().plan, id).circle !== null
  if (isShared)
    return ledger
      .state()
      .plan.slices.flatMap(({ matching }) => matching)
      .filter(isSource)
      .slice(0, MOST_WATCHED)
  const files = search ? await findMatches(repo, at, search, territory) : await listTree(repo, at, territory.roots)
  return files
    .map(({ path }) => path)
    .filter((path) => territory.owns(path) && isSource(path))
    .slice(0, MOST_WATCHED)
}

/** The tip with the results of the predecessors that have yet to land. Null when there are none. */
async function footingOf(needs: Saving, id: string): Promise<string | null> {
  const state = needs.ledger.state()
  const results = (sliceOf(state, id).requests.forced === null ? unlandedBefore(state, id) : []).flatMap((slice) => {
    const { start = '', result } = leadOf(sliceOf(state, slice)) ?? {}
    return result ? { slice, start, commit: result.commit } : []
  })
  return results.length > 0 ? (await combine(needs, state.progress.tip, results)).commit : null
}

/** Runs a slice's commands before any change, which is what gives a later failure its meaning. */
async function takeBaseline(needs: Preparing, id: string, signal: AbortSignal): Promise<Baseline> {
  const { plan, progress } = needs.ledger.state()
  const slice = sliceOf(needs.ledger.state(), id)
  const at = slice.backfill?.phase === 'landed' ? progress.tip : plan.base
  if (slice.preparation.baseline?.at === at) return slice.preparation.baseline
  const screen = needs.screen({ slice: id, candidate: 1 })
  screen.print(`\x1b[2mBaseline at ${at.slice(0, 8)}\x1b[0m\n`)
  const watching = { signal, print: screen.print, watch: watchOf(plan, id, await filesAtStake(needs, id, at)) }
  return {
    at,
    checks: withoutRuns(await needs.checks.baseline(sliceTarget(plan, id), at, watching, slice.epoch === 0)),
  }
}

/** For a script that went ahead of it. An obstacle at the base calls the job off. */
export async function takeBaselineIfDue(needs: Preparing, id: string, job: JobContext): Promise<void> {
  if (!sliceOf(needs.ledger.state(), id).preparation.baselineIsDue) return
  job.report({ type: 'baseline-taken', slice: id, baseline: await takeBaseline(needs, id, job.signal) })
  job.ensureWanted()
}

export async function prepare(needs: Preparing, id: string, { signal, report }: JobContext): Promise<void> {
  const state = needs.ledger.state()
  const goesAhead = goesAheadOfBaseline(state, sliceOf(state, id)) && !(await hasNothingLeft(needs, id))
  const baseline = goesAhead ? null : await takeBaseline(needs, id, signal)
  const start = await footingOf(needs, id)
  const mayBeDone = baseline && start === null && !obstacleAtBase(baseline.checks, false)
  const alreadyDone =
    mayBeDone && (await hasNothingLeft(needs, id)) ? await outcomeAtTip(needs, id, baseline.checks, signal) : null
  report({ type: 'prepared', ...(start !== null && { start }), slice: id, baseline, alreadyDone })
}
