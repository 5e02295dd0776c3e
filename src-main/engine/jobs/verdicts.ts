import type { CheckResult } from '../../contract/checks'
import { judgeTarget } from '../../core/run/judge'
import { failedAmong, sliceOf, verdictOf } from '../../core/run/lookup'
import { type Target, sliceTarget } from '../../core/run/targets'
import type { CheckJob } from '../checker'
import type { Engine } from '../context'

export async function baselineOf(engine: Engine, target: Target, signal: AbortSignal): Promise<CheckResult[]> {
  const { plan } = engine.state()
  if (target.slice === null) return engine.checker.baseline(target, plan.base, { signal })
  const { baseline, backfill } = sliceOf(engine.state(), target.slice)
  if (baseline && (baseline.at === plan.base || backfill === 'tested')) return baseline.checks
  return engine.checker.baseline(sliceTarget(plan, target.slice), plan.base, { signal })
}

/** Runs targets and decides what counts. `changing` names the slices whose work is on trial. */
export async function checkTargets(engine: Engine, job: CheckJob, changing: readonly string[]): Promise<CheckResult[]> {
  const results = await engine.checker.check(job)
  const state = engine.state()
  const waived = state.slices.flatMap((slice) => slice.waived ?? [])
  const judged: CheckResult[] = []
  for (const target of job.targets) {
    const ran = results.get(target.key) ?? []
    const slice = target.slice === null ? null : sliceOf(state, target.slice)
    const onTrial = changing.includes(target.key)
    const strict = onTrial || (slice?.stage === 'landed' && verdictOf(slice) === 'passed')
    // A bystander's baseline is only worth running once there is a failure to explain.
    const base = onTrial || failedAmong(ran).length > 0 ? await baselineOf(engine, target, job.signal) : []
    judged.push(...judgeTarget(ran, { base, waived, allow: state.plan.settings.allow, strict }))
  }
  return judged
}
