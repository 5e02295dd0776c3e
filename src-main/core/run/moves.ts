import { agentLabel } from '../../contract/plan'
import type { Role } from '../../contract/run'
import type { Outcome } from './events'
import { agentFor, attemptOf, plannedSlice } from './lookup'
import {
  type Attempt,
  type Candidate,
  type RunState,
  type Slice,
  type Snapshot,
  type Stage,
  type Turn,
  noWork,
  unreviewed,
} from './state'

// The small steps that events are made of. They change a draft of the state, in which `updatedAt` is now.

export function enter(run: RunState, slice: Slice, stage: Stage, reason: string | null = null): void {
  if (slice.stage !== stage) slice.since = run.updatedAt
  slice.stage = stage
  slice.reason = reason
}

export function newCandidate(number: number, start: string, result: Snapshot | null): Candidate {
  const idle = { turn: null, attempt: null, rebase: false, jointly: false, rank: null, usage: null, conversation: null }
  return { number, phase: 'idle', start, result, ...idle }
}

export function addAttempt(
  run: RunState,
  slice: Slice,
  fields: Pick<Attempt, 'candidate' | 'role' | 'start' | 'result'>,
): Attempt {
  const agent = agentFor(plannedSlice(run.plan, slice.id), fields.candidate)
  const byAgent = fields.role !== 'codemod' && fields.role !== 'person'
  const attempt: Attempt = {
    number: slice.attempts.length + 1,
    ...fields,
    agent: byAgent && agent ? agentLabel(agent) : fields.role,
    verdict: null,
    reason: null,
    checks: [],
    flags: [],
    coverage: null,
    together: null,
    matchesLeft: null,
    final: false,
    formerly: [],
    leftOut: null,
    summary: null,
    question: null,
    startedAt: run.updatedAt,
    endedAt: null,
  }
  slice.attempts.push(attempt)
  return attempt
}

export function openAttempt(run: RunState, slice: Slice, candidate: Candidate, role: Role): Attempt {
  const { number, start, result } = candidate
  const attempt = addAttempt(run, slice, { candidate: number, role, start, result })
  candidate.attempt = attempt.number
  return attempt
}

export function setResult(slice: Slice, candidate: Candidate, start: string, result: Snapshot | null): void {
  candidate.start = start
  candidate.result = result
  const attempt = attemptOf(slice, candidate)
  if (attempt) {
    attempt.start = start
    attempt.result = result
  }
}

/** The same work in another form. */
export function reworkResult(slice: Slice, candidate: Candidate, start: string, result: Snapshot): void {
  const attempt = attemptOf(slice, candidate)
  if (attempt && candidate.result) {
    attempt.formerly.push({ start: candidate.start, tree: candidate.result.tree })
  }
  setResult(slice, candidate, start, result)
}

export function closeAttempt(run: RunState, slice: Slice, candidate: Candidate, outcome: Outcome): void {
  const attempt = attemptOf(slice, candidate)
  if (attempt) slice.attempts[attempt.number - 1] = { ...attempt, ...outcome, endedAt: run.updatedAt }
  candidate.jointly = false
  candidate.phase = 'idle'
  candidate.turn = null
}

/** Takes the slice out of the gate, and calls off a round that it was part of. */
export function leaveGate(run: RunState, slice: Slice): void {
  const { gate } = run.progress
  if (gate.batch?.includes(slice.id)) gate.batch = null
  if (gate.landing?.slices.some(({ id }) => id === slice.id)) gate.landing = null
  if (gate.suspects.includes(slice.id)) gate.suspects = gate.suspects.filter((id) => id !== slice.id)
}

/** The result is about to change, so nothing that was decided about it holds any more. */
export function reopen(run: RunState, slice: Slice): void {
  leaveGate(run, slice)
  slice.delivery.commit = null
  slice.delivery.needs = []
  for (const candidate of slice.work.candidates) candidate.jointly = false
  slice.review = unreviewed()
  slice.preparation.unattempted = null
  enter(run, slice, 'active')
}

export function queueTurn(run: RunState, slice: Slice, candidate: Candidate, turn: Omit<Turn, 'note'>): void {
  reopen(run, slice)
  candidate.phase = 'queued'
  candidate.turn = {
    ...turn,
    role: slice.backfill?.phase === 'writing' ? 'backfill' : turn.role,
    note: slice.requests.note,
  }
  slice.requests.note = null
}

/** The verdict is void until the same attempt has been checked again. */
export function queueCheck(run: RunState, slice: Slice, candidate: Candidate): void {
  enter(run, slice, 'active')
  candidate.phase = 'checking'
  const attempt = attemptOf(slice, candidate)
  if (attempt) {
    attempt.verdict = null
    attempt.reason = null
    attempt.final = false
  }
}

/** Ends whatever its candidates were doing. Their work stays in their attempts. */
export function standDown(run: RunState, slice: Slice): void {
  slice.epoch++
  leaveGate(run, slice)
  for (const candidate of slice.work.candidates) {
    const attempt = attemptOf(slice, candidate)
    if (attempt) attempt.endedAt ??= run.updatedAt
    candidate.phase = 'idle'
    candidate.turn = null
  }
}

/** Back to the beginning, keeping its history. */
export function startOver(run: RunState, slice: Slice, reason: string | null): void {
  // Whatever stood in its way may have been mended.
  if (slice.preparation.unattempted?.verdict === 'could-not-run') slice.preparation.baseline = null
  standDown(run, slice)
  reopen(run, slice)
  slice.work = noWork()
  slice.requests.forced = null
  enter(run, slice, 'waiting', reason)
}
