import { holdsAmong } from '../../contract/flags'
import { isLockfile } from '../../ecosystems/file-kinds'
import { awaitPeers, mayNeedPeers } from './circles'
import { heldByComments } from './comments'
import type { Outcome } from './events'
import { failure, ownCheck } from './judge'
import { attemptOf, failedAmong, isBeingFixed, isFinished, leadOf, ownerOf, plannedSlice, waitingFor } from './lookup'
import { closeAttempt, enter, newCandidate, queueTurn } from './moves'
import { rankCandidates } from './ranking'
import { unland } from './rewind'
import type { Attempt, Candidate, RunState, Slice, Snapshot } from './state'

export function startCandidates(run: RunState, slice: Slice, start: string, result: Snapshot | null): void {
  const count =
    slice.backfill?.phase === 'writing' ? 1 : (slice.requests.rerunAs ?? plannedSlice(run.plan, slice.id).candidates)
  const { note } = slice.requests
  slice.work.candidates = Array.from({ length: count }, (_, index) => newCandidate(index + 1, start, result))
  slice.work.chosen = count === 1 ? 1 : null
  for (const candidate of slice.work.candidates) {
    slice.requests.note = note
    queueTurn(run, slice, candidate, { role: 'implement', fresh: true })
  }
}

/** A widened slice takes the paths that it changed, unless another slice has taken one since the check began. */
export function claimPaths(run: RunState, slice: Slice, outside: string[], outcome: Outcome): Outcome {
  const taken: string[] = []
  for (const path of outside.filter((each) => !isLockfile(each))) {
    const owner = ownerOf(run, path)
    if (owner?.id === slice.id) continue
    if (owner && !isFinished(owner)) {
      taken.push(path)
      continue
    }
    if (owner) {
      owner.paths.claimed = owner.paths.claimed.filter((each) => each !== path)
      owner.paths.ceded.push(path)
    }
    slice.paths.claimed.push(path)
  }
  if (taken.length === 0 || outcome.verdict === 'failed') return outcome
  return failure('failed', [ownCheck('scope', 'failed', `Changed files that another slice owns: ${taken.join(', ')}`)])
}

function onlyMatchesLeft(attempt: Attempt | undefined): string | null {
  if (!attempt?.matchesLeft?.length || attempt.role === 'codemod') return null
  const only = failedAmong(attempt.checks).every((check) => check.name === 'leftovers' || check.name === 'change')
  return only ? JSON.stringify(attempt.matchesLeft) : null
}

function toPerson(run: RunState, slice: Slice, reason: string | null): void {
  const comesOff = slice.requests.mustMend && isBeingFixed(slice)
  if (comesOff) unland(run, slice, false)
  enter(run, slice, 'needs-you', comesOff ? `${reason ?? 'It was not mended'}. It was taken off the branch` : reason)
}

function climb(run: RunState, slice: Slice, candidate: Candidate, attempt: Attempt): void {
  const handOver = (reason: string | null): void => toPerson(run, slice, reason)
  if (attempt.final || attempt.role === 'person') return handOver(attempt.reason)
  const blockers = slice.requests.forced === 'early' ? waitingFor(run, slice.id) : []
  if (blockers.length > 0) return handOver(`${attempt.reason}. It is checked again after ${blockers.join(', ')}`)
  const left = onlyMatchesLeft(attempt)
  const previous = slice.attempts.findLast(
    (each) => each.candidate === candidate.number && each.number < attempt.number,
  )
  if (left !== null && left === onlyMatchesLeft(previous)) {
    return handOver(
      `Two attempts left the same matches. ${attempt.reason}. If they should stay, accept the slice or add them to \`exclude\``,
    )
  }
  const { repair, placement } = run.plan.settings
  while (placement === 'shared' && repair[slice.work.rungsSpent] === 'widen') slice.work.rungsSpent++
  const rung = repair[slice.work.rungsSpent]
  if (!rung || plannedSlice(run.plan, slice.id).agents.length === 0) return handOver(attempt.reason)
  slice.work.rungsSpent++
  queueTurn(run, slice, candidate, { role: rung, fresh: rung === 'repair' || rung === 'replan' })
}

export const isHeld = (attempt: Attempt | undefined): boolean =>
  attempt?.verdict === 'unverified' && holdsAmong(attempt.flags).length > 0

/** An agent hears of each kind of hold once. If the cause stays, it meant what it did, and a person decides. */
function hasUntoldHold(slice: Slice, attempt: Attempt): boolean {
  const earlier = slice.attempts.filter(
    ({ number, candidate }) => number < attempt.number && candidate === attempt.candidate,
  )
  const told = new Set(earlier.flatMap(({ flags }) => holdsAmong(flags).map(({ code }) => code)))
  return isHeld(attempt) && holdsAmong(attempt.flags).some(({ code }) => !told.has(code))
}

export function mayLand(run: RunState, attempt: Attempt | undefined): boolean {
  if (attempt?.verdict !== 'unverified') return attempt?.verdict === 'passed'
  return run.plan.settings.untested === 'land' && !isHeld(attempt)
}

/** What follows from the chosen candidate's verdict. */
export function conclude(run: RunState, slice: Slice): void {
  const candidate = leadOf(slice)
  const attempt = attemptOf(slice, candidate)
  if (!candidate || !attempt) return enter(run, slice, 'needs-you', 'It has no attempt')
  const hasAgent = plannedSlice(run.plan, slice.id).agents.length > 0
  if (!slice.review.approved && slice.requests.note === null && mayNeedPeers(run, slice, attempt))
    return awaitPeers(run, slice)
  if (attempt.role === 'codemod' && attempt.verdict === 'failed' && hasAgent && !attempt.final) {
    const { start, result, rebase } = candidate
    startCandidates(run, slice, start, result)
    for (const each of slice.work.candidates) each.rebase = rebase
    return
  }
  if (slice.requests.note !== null && hasAgent) return queueTurn(run, slice, candidate, { role: 'retry', fresh: false })
  // Nobody can waive a hold that they have not seen.
  if (slice.review.approved && attempt.verdict === 'unverified' && !isHeld(attempt)) slice.review.waived = []
  if (mayLand(run, attempt) || slice.review.waived) {
    if (slice.delivery.commit) return enter(run, slice, 'queued')
    const held = slice.review.approved ? null : heldByComments(slice)
    if (held) return enter(run, slice, run.progress.land === 'auto' ? 'needs-you' : 'ready', held)
    return enter(
      run,
      slice,
      run.progress.land === 'auto' || slice.review.approved ? 'committing' : 'ready',
      attempt.reason,
    )
  }
  if ((attempt.verdict === 'failed' || hasUntoldHold(slice, attempt)) && !slice.review.approved)
    return climb(run, slice, candidate, attempt)
  slice.review.approved = false
  slice.delivery.commit = null
  toPerson(run, slice, attempt.reason)
}

export function afterAttempt(run: RunState, slice: Slice, candidate: Candidate, outcome: Outcome): void {
  closeAttempt(run, slice, candidate, outcome)
  if (slice.work.chosen === null) {
    if (slice.work.candidates.some((each) => each.phase !== 'idle')) return
    const ranked = rankCandidates(slice)
    for (const each of slice.work.candidates) each.rank = ranked.indexOf(each.number) + 1
    const best = attemptOf(slice, leadOf(slice))
    const awaitsPick = run.progress.land === 'review' ? mayLand(run, best) : false
    if (
      slice.requests.note === null &&
      (awaitsPick || (best?.verdict === 'unverified' && !mayLand(run, best) && !isHeld(best)))
    ) {
      return enter(run, slice, awaitsPick ? 'ready' : 'needs-you', best?.reason)
    }
    slice.work.chosen = ranked[0] ?? 1
  }
  conclude(run, slice)
}
