import { Immer, original } from 'immer'
import type { Usage } from '../../contract/run'
import { cutLine } from '../plain-text'
import { afterCorrections } from './amendments'
import { afterBaseline, afterLateBaseline } from './baseline'
import { awaitPeers, startJoint, waitsForCulprits } from './circles'
import { applyCommand } from './commands'
import { noteAnswer } from './comments'
import type { Decision, Pane, Report, RunEvent } from './events'
import { groundOf } from './fixes'
import { afterBranchMove, afterGateFailure, finishLanding, noteDoubts } from './gate'
import { afterAttempt, claimPaths } from './ladder'
import { attemptOf, candidateOf, isBeingFixed, leadOf, sliceOf, waitingFor } from './lookup'
import { addAttempt, enter, openAttempt, queueCheck, reopen, reworkResult, setResult, standDown } from './moves'
import { withResumeTime } from './outlook'
import { unland } from './rewind'
import { closeWave, halts } from './schedule'
import { afterSweep } from './sweep'
import { type Candidate, type RunState, type Slice, type Snapshot, unreviewed } from './state'

const immer = new Immer({ autoFreeze: false })
const BLAMED = "The suite fails from this slice's commit on"
const SUMMARY_LENGTH = 600
const NOTICES_KEPT = 50

function plus(total: Usage | null, more: Usage): Usage {
  if (!total) return { ...more }
  return {
    input: total.input + more.input,
    output: total.output + more.output,
    cached: total.cached + more.cached,
    usd: total.usd === null && more.usd === null ? null : (total.usd ?? 0) + (more.usd ?? 0),
  }
}

function startSlice(run: RunState, slice: Slice): void {
  if (slice.delivery.carried.length === 0) return enter(run, slice, 'preparing')
  // Its tests were taken off the branch, and the change has to start from them.
  slice.backfill = { phase: 'writing' }
  enter(run, slice, 'queued')
}

function startTurn(run: RunState, slice: Slice, candidate: Candidate): void {
  candidate.phase = 'working'
  // An interrupted attempt carries on under its own number.
  if (attemptOf(slice, candidate)?.endedAt === null) return
  const role = candidate.turn?.role ?? 'retry'
  if (role === 'replan') {
    if (waitingFor(run, slice.id).length === 0) candidate.start = groundOf(run, slice)
    candidate.result = null
    candidate.rebase = false
  }
  if (candidate.turn?.fresh) candidate.conversation = null
  openAttempt(run, slice, candidate, role)
}

function afterCommit(run: RunState, slice: Slice, commit: Snapshot | null): void {
  const candidate = leadOf(slice)
  if (!commit && isBeingFixed(slice)) unland(run, slice, false)
  if (!commit && slice.delivery.carried.length > 0) return enter(run, slice, 'queued')
  if (!commit || !candidate) return finishLanding(run, slice, 'It needed no change')
  slice.delivery.commit = { id: commit.commit, tree: commit.tree, order: ++run.progress.counter }
  if (commit.tree === candidate.result?.tree) return enter(run, slice, 'queued')
  // A hook changed the tree. Accepted failures would only fail again here, and the gate checks it either way.
  reworkResult(slice, candidate, candidate.start, commit)
  slice.review.approved = false
  if (slice.review.waived) enter(run, slice, 'queued')
  else queueCheck(run, slice, candidate)
}

function takeEdit(candidate: Candidate, edit: { start?: string; result: Snapshot }): void {
  const { start = candidate.start, result } = edit
  candidate.rebase ||= start !== candidate.start
  candidate.start = start
  candidate.result = result
}

function applyToPane(run: RunState, event: Extract<Decision | Report, Pane>): void {
  const slice = sliceOf(run, event.slice)
  if (event.type === 'rescued') {
    const { candidate, start, result } = event
    const attempt = addAttempt(run, slice, { candidate, role: 'person', start, result })
    attempt.endedAt = run.updatedAt
    attempt.reason = 'Edits found in its slot'
    run.progress.notices.push(`Late edits in the slot of ${slice.id} were saved as attempt ${attempt.number}.`)
    return
  }
  if (event.type === 'usage') {
    for (const spender of [run.progress, slice, slice.work.candidates[event.candidate - 1]]) {
      if (spender) spender.usage = plus(spender.usage, event.usage)
    }
    return
  }
  if (event.type === 'said') {
    const attempt = slice.attempts[(event.attempt ?? 0) - 1]
    if (attempt && event.by === 'agent') attempt.summary = cutLine(event.text, SUMMARY_LENGTH)
    if (attempt && event.by === 'question') attempt.question = event.text
    if (attempt && event.by === 'person') noteAnswer(run, slice, event.text, attempt)
    return
  }
  if (event.type === 'left-out') {
    const attempt = attemptOf(slice, slice.work.candidates[event.candidate - 1])
    if (attempt) attempt.leftOut = event.message
    return
  }
  const candidate = candidateOf(slice, event.candidate)
  switch (event.type) {
    case 'turn-started':
      return startTurn(run, slice, candidate)
    case 'rebased':
      candidate.rebase = false
      slice.delivery.commit = null
      return reworkResult(slice, candidate, event.start, event.result)
    case 'turn-ended':
      setResult(slice, candidate, candidate.start, event.result ?? candidate.result)
      if (event.outcome) return afterAttempt(run, slice, candidate, event.outcome)
      candidate.phase = 'checking'
      return
    case 'turn-interrupted':
      setResult(slice, candidate, candidate.start, event.result ?? candidate.result)
      candidate.phase = 'queued'
      return
    case 'person-turn':
    case 'edited': {
      const previous = attemptOf(slice, candidate)
      if (previous) previous.endedAt ??= run.updatedAt
      reopen(run, slice)
      if (event.type === 'edited') takeEdit(candidate, event)
      openAttempt(run, slice, candidate, 'person')
      candidate.turn = { role: 'person', note: null, fresh: false }
      candidate.phase = event.type === 'edited' ? 'checking' : 'working'
      return
    }
    case 'edited-before-turn': {
      const { start, result } = event
      takeEdit(candidate, event)
      if (attemptOf(slice, candidate)?.endedAt === null) return setResult(slice, candidate, start, result)
      const attempt = addAttempt(run, slice, { candidate: candidate.number, role: 'person', start, result })
      attempt.endedAt = run.updatedAt
      return
    }
    case 'deferred': {
      const attempt = attemptOf(slice, candidate)
      if (attempt) attempt.checks = event.checks
      candidate.jointly = false
      return awaitPeers(run, slice, event.culprits.length > 0 ? waitsForCulprits(event.culprits) : undefined)
    }
    case 'checked':
      return afterAttempt(run, slice, candidate, claimPaths(run, slice, event.outside, event.outcome))
    case 'conversation':
      candidate.conversation = event.conversation
  }
}

function applyToRun(run: RunState, event: Exclude<RunEvent, Pane>): void {
  const { progress } = run
  switch (event.type) {
    case 'command':
      return applyCommand(run, event.command)
    case 'paused':
      if (event.pause.kind === 'branch') progress.branchHeld = event.pause
      // A stopped run still moves its branch, and only an error ends that.
      else if (!halts(progress.pause) || (event.pause.kind === 'error' && progress.pause?.kind !== 'error')) {
        progress.pause = withResumeTime(run, event.pause)
      }
      return
    case 'branch-freed':
      progress.branchHeld = null
      return
    case 'wave-opened':
      if (progress.wave) progress.wave.members = event.members
      return
    case 'wave-extended':
      if (progress.wave)
        progress.wave = { ...progress.wave, members: null, used: event.used, openings: progress.wave.openings + 1 }
      return
    case 'corrections-checked':
      return afterCorrections(run, event)
    case 'wave-closed':
      progress.pause = event.pause ?? progress.pause
      return closeWave(run)
    case 'slice-started':
      return startSlice(run, sliceOf(run, event.slice))
    case 'prepared':
      return afterBaseline(run, event)
    case 'baseline-taken':
      return afterLateBaseline(run, event)
    case 'predecessors-landed': {
      const slice = sliceOf(run, event.slice)
      const candidate = leadOf(slice)
      slice.requests.forced = null
      // The gate itself puts a queued commit on the tip and checks it there.
      if (slice.stage === 'queued' || !candidate?.result) return
      slice.epoch++
      candidate.rebase = true
      return queueCheck(run, slice, candidate)
    }
    case 'committed':
      return afterCommit(run, sliceOf(run, event.slice), event.commit)
    case 'commit-failed': {
      const slice = sliceOf(run, event.slice)
      attemptOf(slice, leadOf(slice))?.checks.push(event.check)
      slice.review = unreviewed()
      return enter(run, slice, 'needs-you', event.check.summary)
    }
    case 'slice-failed': {
      const slice = sliceOf(run, event.slice)
      standDown(run, slice)
      reopen(run, slice)
      return enter(run, slice, 'needs-you', event.reason)
    }
    case 'swept':
      return afterSweep(run, event)
    case 'joint-started':
      return startJoint(run, event.joint)
    case 'gate-started':
      progress.gate.rounds++
      progress.gate.batch = event.batch
      return
    case 'gate-passed':
      progress.gate.batch = null
      progress.gate.landing = event.landing
      return
    case 'gate-failed':
      return afterGateFailure(run, event)
    case 'branch-moved':
      return afterBranchMove(run, event.to)
    case 'suite-started':
      progress.suiteRunning = { at: progress.tip, final: event.final }
      return
    case 'suite-ended': {
      const { record, culprit } = event
      progress.suiteRunning = null
      progress.suite = record
      noteDoubts(run, event.checked, event.doubts)
      if (record.result === 'passed' || record.result === 'already-failing') progress.lastSound = record.at
      for (const each of original(run.slices) ?? []) {
        if (each.reason?.startsWith(BLAMED)) sliceOf(run, each.id).reason = null
      }
      if (!culprit) return
      const slice = sliceOf(run, culprit.slice)
      slice.reason = `${BLAMED}: ${culprit.check.summary}`
      const attempt = attemptOf(slice, leadOf(slice))
      if (attempt) attempt.checks = [...attempt.checks.filter((check) => check.name !== 'suite'), culprit.check]
      return
    }
    case 'notice':
      if (!progress.notices.includes(event.message)) {
        progress.notices = [...progress.notices, event.message].slice(-NOTICES_KEPT)
      }
  }
}

/** The state after an event, sharing every part that did not change. Throws a Problem for a command that does not apply. */
export function apply(state: RunState, event: RunEvent, at: number): RunState {
  return immer.produce(state, (run) => {
    run.updatedAt = at
    if (['checked', 'swept', 'branch-moved', 'suite-ended'].includes(event.type)) run.progress.workedUntil = at
    if ('candidate' in event) applyToPane(run, event)
    else applyToRun(run, event)
  })
}
