import { jointOf, culpritsAmong, skipsCheckAlone } from '../../core/run/circles'
import type { Outcome, Pane } from '../../core/run/events'
import { failure } from '../../core/run/judge'
import {
  attemptOf,
  candidateOf,
  failedAmong,
  isFinished,
  ownedBy,
  ownerOf,
  plannedSlice,
  sliceOf,
} from '../../core/run/lookup'
import type { Joint } from '../../core/run/state'
import { sliceTarget } from '../../core/run/targets'
import { isLockfile } from '../../ecosystems/file-kinds'
import { changesBetween } from '../../git/changes'
import type { JobContext } from '../job-runner'
import { saveTree } from '../snapshots'
import { breachIn } from './corrections'
import { formatted } from './format'
import { type Checking, type Company, NOTHING_CHANGED, type Trial, inspect, judgeResult } from './judge'
import { takeBaselineIfDue } from './prepare'
import { rebaseIfDue } from './rebase'
import { ownersNamed, treeOfJoint } from './together'

/** The formatter's edits become part of the result. */
async function formatResult(needs: Checking, pane: Pane, { signal, report }: JobContext): Promise<void> {
  const state = needs.ledger.state()
  const { start, result, jointly } = candidateOf(sliceOf(state, pane.slice), pane.candidate)
  if (!result || jointly) return
  const subject = {
    ...sliceTarget(state.plan, pane.slice),
    packageName: plannedSlice(state.plan, pane.slice).packageName,
  }
  const tree = await formatted(needs, { ...result, start, subject, signal, print: needs.screen(pane).print })
  if (tree !== result.tree)
    report({ type: 'rebased', ...pane, start, result: await saveTree(needs, pane.slice, start, tree) })
}

async function trialOf(
  needs: Checking,
  pane: Pane,
  signal: AbortSignal,
): Promise<(Trial & { claims: string[] }) | null> {
  const state = needs.ledger.state()
  const slice = sliceOf(state, pane.slice)
  const candidate = candidateOf(slice, pane.candidate)
  const { start, result } = candidate
  if (!result) return null
  const changes = await changesBetween(needs.repo, start, result.commit)
  const owns = ownedBy(state, slice)
  const widened = attemptOf(slice, candidate)?.role === 'widen'
  const mayChange = (path: string): boolean => {
    if (owns(path) || !widened) return owns(path)
    const owner = ownerOf(state, path)
    return !owner || isFinished(owner)
  }
  const paths = changes
    .flatMap(({ from, path }) => (from === null ? path : [from, path]))
    .filter((path) => !isLockfile(path))
  const claims = paths.filter((path) => !owns(path) && mayChange(path))
  const outside = [...claims, ...paths.filter((path) => slice.paths.claimed.includes(path))]
  return { pane, start, result, changes, outside, claims, mayChange, signal }
}

async function companyOf(needs: Checking, joint: Joint, id: string): Promise<Company> {
  const { plan } = needs.ledger.state()
  const targets = joint.checked.filter((other) => other !== id).map((other) => sliceTarget(plan, other, false))
  return { ...(await treeOfJoint(needs, joint)), targets, scope: joint.key }
}

/** Gives a candidate's snapshot its verdict, cheapest checks first. */
export async function checkResult(needs: Checking, pane: Pane, job: JobContext): Promise<void> {
  const slice = () => sliceOf(needs.ledger.state(), pane.slice)
  const joint = candidateOf(slice(), pane.candidate).jointly ? jointOf(needs.ledger.state(), pane.slice) : undefined
  if (!joint) await rebaseIfDue(needs, pane, job)
  // A formatter waits for the install anyway, and its slot then goes from the base to the result only once.
  if (needs.ledger.state().plan.format.length > 0) await takeBaselineIfDue(needs, pane.slice, job)
  await formatResult(needs, pane, job)
  const trial = await trialOf(needs, pane, job.signal)
  if (!trial)
    return job.report({ type: 'checked', ...pane, outcome: failure('failed', [NOTHING_CHANGED], true), outside: [] })
  const conclude = (outcome: Outcome): void => {
    const colour = outcome.verdict === 'passed' ? 32 : 33
    needs
      .screen(pane)
      .print(`\n\x1b[${colour}m${outcome.verdict}\x1b[0m${outcome.reason ? `: ${outcome.reason}` : ''}\n`)
    job.report({ type: 'checked', ...pane, outcome, outside: trial.claims })
  }
  const { amendments } = needs.ledger.state().progress
  const inspected = await inspect(needs, trial)
  if (inspected.outcome) return conclude(inspected.outcome)
  if (!joint && trial.changes.length > 0 && skipsCheckAlone(needs.ledger.state(), slice())) {
    return job.report({ type: 'deferred', ...pane, checks: inspected.checks, culprits: [] })
  }
  await takeBaselineIfDue(needs, pane.slice, job)
  const company = joint ? await companyOf(needs, joint, pane.slice) : null
  const outcome = await judgeResult(needs, inspected, company)
  const wasAmended = amendments !== needs.ledger.state().progress.amendments
  const breach = wasAmended && (await breachIn(needs, pane.slice, trial.start, trial.result.commit))
  if (breach) return conclude(inspected.failed([breach, ...outcome.checks]))
  const shared = failedAmong(outcome.checks).every(({ name }) => ['setup', 'build', 'lint', 'verify'].includes(name))
  if (!joint || !company || outcome.verdict !== 'failed' || !shared) return conclude(outcome)
  // No agent is paid for an error in another slice's file.
  const culprits = culpritsAmong(
    needs.ledger.state(),
    joint.checked,
    await ownersNamed(needs, company.commit, outcome.checks),
  )
  if (culprits.ids.includes(pane.slice)) return conclude({ ...outcome, final: culprits.isBeyondRepair })
  job.report({ type: 'deferred', ...pane, checks: outcome.checks, culprits: culprits.ids })
}
