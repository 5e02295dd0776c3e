import { type Step, lineOf, ofKind } from '../../contract/steps'
import { type Target, suiteTarget } from '../../core/run/targets'
import type { Judging } from './verdicts'

/**
 * For a tree on which the suite is about to run anyway. Runs it now where it holds tests of these targets, and gives the
 * targets without the steps that it has passed. A failure decides nothing: the steps then run, and tell whose it is.
 */
export async function afterSuiteFirst(
  { ledger, checks }: Judging,
  top: { commit: string; tree: string },
  targets: Target[],
  signal: AbortSignal,
): Promise<Target[]> {
  const { plan, progress } = ledger.state()
  const suite = suiteTarget(plan)
  const named = new Set(targets.flatMap(({ steps }) => steps.map(({ partOf }) => partOf)))
  const wholes = ofKind(suite.steps, 'verify').filter((step) => named.has(lineOf(step)))
  const wasRed = progress.suite?.result === 'failed' || progress.suite?.result === 'already-failing'
  if (wholes.length === 0 || wasRed) return targets
  const hasPassed = (step: Step): boolean => checks.knownPass(top.tree, suite, step) !== undefined
  const steps = [...ofKind(suite.steps, 'build'), ...wholes]
  if (!wholes.every(hasPassed)) await checks.run({ ...top, targets: [{ ...suite, steps }], signal, urgent: true })
  const passed = new Set<string | undefined>(wholes.filter(hasPassed).map(lineOf))
  return targets.map((target) => ({ ...target, steps: target.steps.filter(({ partOf }) => !passed.has(partOf)) }))
}
