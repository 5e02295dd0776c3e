import type { CheckResult } from '../../contract/checks'
import { ofKind } from '../../contract/steps'
import { editsWithoutInstall } from '../plan/shell-lines'
import type { Report } from './events'
import { hasNoTests, obstacleAtBase, reasonOf } from './judge'
import { startCandidates } from './ladder'
import { isOnBranch, plannedSlice, sliceOf } from './lookup'
import { enter, newCandidate, openAttempt, startOver } from './moves'
import type { RunState, Slice } from './state'

// What a slice's commands did at the base decides whether, and with what, its work begins.

/** A script costs nothing to run in vain, so it waits for no install unless `untested` might keep it from running. */
export function goesAheadOfBaseline({ plan }: RunState, slice: Slice): boolean {
  const { untested } = plan.settings
  return (
    slice.preparation.baseline === null &&
    (untested === 'hold' || untested === 'land') &&
    editsWithoutInstall(plannedSlice(plan, slice.id))
  )
}

function stopAtBase(run: RunState, slice: Slice, checks: CheckResult[], obstacle: CheckResult): void {
  slice.preparation.unattempted = { verdict: 'could-not-run', checks }
  enter(run, slice, 'needs-you', `Before any change, ${reasonOf(obstacle)}`)
}

function beginWork(run: RunState, slice: Slice, start: string, swept: Slice['preparation']['swept']): void {
  const hasCodemod = ofKind(plannedSlice(run.plan, slice.id).steps, 'codemod').length > 0
  if (!hasCodemod || slice.backfill?.phase === 'writing' || slice.requests.rerunAs !== null) {
    return startCandidates(run, slice, start, null)
  }
  const candidate = newCandidate(1, swept?.start ?? start, swept?.result ?? null)
  candidate.phase = 'queued'
  candidate.turn = { role: 'codemod', note: null, fresh: true }
  slice.work.candidates = [candidate]
  slice.work.chosen = 1
  enter(run, slice, 'active')
  if (!swept) return
  openAttempt(run, slice, candidate, 'codemod')
  candidate.phase = 'checking'
  candidate.rebase = swept.start !== start
}

export function afterBaseline(run: RunState, event: Extract<Report, { type: 'prepared' }>): void {
  const slice = sliceOf(run, event.slice)
  const { untested } = run.plan.settings
  const { baseline, start = run.progress.tip } = event
  const swept = start === run.progress.tip ? slice.preparation.swept : null
  slice.preparation.baseline = baseline
  slice.preparation.baselineIsDue = baseline === null
  slice.preparation.swept = null
  if (!baseline) return beginWork(run, slice, start, swept)
  const { checks } = baseline
  const obstacle = obstacleAtBase(checks, untested === 'backfill')
  if (obstacle) return stopAtBase(run, slice, checks, obstacle)
  if (event.alreadyDone?.verdict === 'passed') {
    slice.preparation.unattempted = { verdict: 'passed', checks: event.alreadyDone.checks }
    return enter(run, slice, 'landed', 'Earlier slices left nothing to change')
  }
  // A directory that is absent at the base has no baseline, and may well arrive with tests.
  const hasVerify = ofKind(plannedSlice(run.plan, slice.id).steps, 'verify').length > 0
  const known = checks.length > 0 || !hasVerify
  if (known && hasNoTests(checks) && slice.backfill?.phase !== 'landed') {
    if (untested === 'skip' && slice.epoch === 0) return enter(run, slice, 'dropped', 'Skipped, since it has no tests')
    if (untested === 'backfill' && hasVerify) slice.backfill = { phase: 'writing' }
  }
  beginWork(run, slice, start, swept)
}

/** An obstacle leaves the slice as if its script had waited. What a person has touched goes on to its verdict. */
export function afterLateBaseline(run: RunState, event: Extract<Report, { type: 'baseline-taken' }>): void {
  const slice = sliceOf(run, event.slice)
  const { checks } = event.baseline
  slice.preparation.baseline = event.baseline
  slice.preparation.baselineIsDue = false
  const obstacle = obstacleAtBase(checks, false)
  const isTouched = slice.review.approved || isOnBranch(slice) || slice.attempts.some(({ role }) => role === 'person')
  if (!obstacle || isTouched) return
  startOver(run, slice, null)
  stopAtBase(run, slice, checks, obstacle)
}
