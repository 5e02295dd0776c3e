import type { ChangeSize, CheckResult, Verdict } from '../../contract/checks'
import type { Coverage, Flag } from '../../contract/flags'
import type { LandMode, Plan } from '../../contract/plan'
import type { PublishedTo } from '../../contract/finish'
import type { Amendment, Comment, Pause, PullRequest, Role, SuiteResult, Together, Usage } from '../../contract/run'
import { sweptSlices } from '../plan/stages'

// These shapes are the stored format: a change here needs a migration in engine/migrations.ts.

/** A saved state of a slot: a commit on top of the attempt's start, kept under a ref. */
export interface Snapshot {
  commit: string
  tree: string
  size: ChangeSize
}

export interface MatchCount {
  path: string
  count: number
}

export interface Attempt {
  number: number
  candidate: number
  role: Role
  agent: string
  start: string
  result: Snapshot | null
  /** Its result before a rebase or a hook reworked it, which a slot may still hold. */
  formerly: { start: string; tree: string }[]
  verdict: Verdict | null
  reason: string | null
  checks: CheckResult[]
  flags: Flag[]
  coverage: Coverage | null
  together: Together | null
  matchesLeft: MatchCount[] | null
  /** Says what it did that no result can hold, such as an edit inside a submodule. */
  leftOut: string | null
  summary: string | null
  /** What its agent asked, until a person answers. */
  question: string | null
  /** No agent can mend this outcome, so it goes to a person. */
  final: boolean
  startedAt: number
  endedAt: number | null
}

export interface Turn {
  role: Role
  note: string | null
  /** A new conversation rather than the one so far. */
  fresh: boolean
}

export interface Candidate {
  number: number
  phase: 'queued' | 'working' | 'checking' | 'idle'
  start: string
  result: Snapshot | null
  /** The turn that is queued or under way. */
  turn: Turn | null
  /** The number of its latest attempt. */
  attempt: number | null
  /** Its work moves onto the tip before the next turn or check. */
  rebase: boolean
  /** Its check is on the tree of its circle's joint. */
  jointly: boolean
  rank: number | null
  usage: Usage | null
  /** A conversation can only be resumed in the folder where it began. */
  conversation: { id: string; slot: number } | null
}

export interface Baseline {
  at: string
  /** As they ran, unjudged. Empty when the directory is absent there. */
  checks: CheckResult[]
}

export interface LandedCommit {
  commit: string
  parent: string
  /** Its place on the branch. */
  order: number
  /** The gate's round. Only the last commit of a round has been checked as a tip. */
  round: number
  /** Deferred targets that its round checked, and that are owed again if it is taken off the branch. */
  settled: string[]
}

/** One that is `awaiting` has a result, and waits for the rest of its circle. */
export type Stage =
  | 'awaiting'
  | 'waiting'
  | 'preparing'
  | 'active'
  | 'ready'
  | 'committing'
  | 'queued'
  | 'landed'
  | 'needs-you'
  | 'dropped'

/** What its baseline showed. */
export interface Preparation {
  baseline: Baseline | null
  /** Its script went ahead of the baseline, which its first check takes. */
  baselineIsDue?: boolean
  /** The verdict of a slice that never needed an attempt. */
  unattempted: { verdict: Verdict; checks: CheckResult[] } | null
  /** What its codemod made in the sweep, if that did not settle it. */
  swept: { start: string; result: Snapshot } | null
}

/** Tests that are written ahead of the change. `attempts` is how many the slice had when they landed. */
export type Backfill = { phase: 'writing' } | { phase: 'landed'; attempts: number }

/** While it is active. Starting over empties this. */
export interface Work {
  candidates: Candidate[]
  chosen: number | null
  rungsSpent: number
  /** The key of the last joint that it was checked in: empty before its first, and null unless it needs one. */
  triedWith: string | null
}

/** What a person has asked for, and has yet to happen. */
export interface Requests {
  /** A note that no agent has had yet. */
  note: string | null
  /** Overrides the plan's number of candidates. */
  rerunAs: number | null
  /** It was started out of turn; `early` when its predecessors had not landed. */
  forced: 'early' | 'in-order' | null
  message: string | null
  isPaused: boolean
  /** Its landed commit breaks a correction, and comes off unless it is replaced. */
  mustMend: boolean
}

/** What a person has decided about its present result. Any change to the result voids this. */
export interface Review {
  /** They asked for its commit before it was checked. */
  approved: boolean
  waived: CheckResult[] | null
}

/** From its commit on. */
export interface Delivery {
  /** Made and not yet landed. */
  commit: { id: string; tree: string; order: number } | null
  /** Commits of its own that a rewind or a drop took off the branch; they land again ahead of `commit`. */
  carried: string[]
  /** Slices that it has failed the gate without, and now only lands with. */
  needs: string[]
  landed: LandedCommit[]
  /** A person committed it themselves. */
  wasRead: boolean
  pullRequest: PullRequest | null
}

export interface StoredComment extends Omit<Comment, 'isUnanswered'> {
  /** The result, and the number of attempts, when it was sent. */
  sentOn: { tree: string | null; attempts: number } | null
}

export interface Slice {
  id: string
  stage: Stage
  reason: string | null
  since: number
  /** Goes up when a person steps in, which makes the results of earlier jobs stale. */
  epoch: number
  attempts: Attempt[]
  usage: Usage | null
  /** Paths taken by the `widen` rung, and paths lost to another slice's. */
  paths: { claimed: string[]; ceded: string[] }
  preparation: Preparation
  backfill: Backfill | null
  work: Work
  requests: Requests
  review: Review
  delivery: Delivery
  comments: StoredComment[]
}

/** A tip that passed the gate, recorded before the branch moves to it. */
export interface Landing {
  tip: string
  slices: { id: string; commits: { commit: string; parent: string }[] }[]
  /** Commits that a fix replaced or moved. `now` is null for one that is left with nothing to change. */
  restacked: { old: string; now: { commit: string; parent: string } | null }[]
  checked: string[]
  deferred: string[]
  /** Those of its checks that leave something open, or were flaky. */
  doubts: CheckResult[]
}

/** Results of one circle, laid over `onto` to be checked as one tree. */
export interface Joint {
  circle: string
  /** The same for the same results. */
  key: string
  onto: string
  results: { slice: string; start: string; commit: string }[]
  /** The slices that get their verdict from it. */
  checked: string[]
}

export interface Gate {
  rounds: number
  batch: string[] | null
  /** The part of a failed batch that still holds the culprit. */
  suspects: string[]
  landing: Landing | null
  /** Targets whose check was put off and has not run since. */
  deferred: string[]
}

export interface SuiteRecord {
  at: string
  final: boolean
  result: SuiteResult
  note: string | null
}

export interface Progress {
  /** Unique on this machine; marks the run's processes and slots. */
  id: string
  repo: string
  land: LandMode
  /** What the branch should point at, and what it pointed at when last moved. */
  tip: string
  ref: string
  /** Hands out places in the queue and on the branch. */
  counter: number
  pause: Pause | null
  /** Somebody has the branch checked out. Apart from `pause`, since neither may end or hide the other. */
  branchHeld: Pause | null
  /** Null once everything flows. `members` is null until the wave opens; it opens again for what libraries left of it. */
  wave: { index: number; members: string[] | null; used: number; openings: number } | null
  gate: Gate
  /** The codemods have yet to be applied and checked all at once. */
  sweeping: boolean
  /** The latest of each circle. */
  joints: Record<string, Joint>
  suiteRunning: { at: string; final: boolean } | null
  suite: SuiteRecord | null
  /** The last tip on which the suite did not newly fail; bisection starts there. */
  lastSound: string | null
  amendments: Amendment[]
  amendmentCount: number
  /** Set from a new correction until every result has been held against it. */
  correctionsDue: number | null
  answers: { question: string; answer: string }[]
  reviewed: string[]
  revision: number
  notices: string[]
  /** What the last check of each target left open. */
  unproved: Record<string, string[]>
  usage: Usage | null
  pullRequest: PullRequest | null
  publishedTo: PublishedTo | null
  mergedInto: string | null
  startedAt: number
  /** When a job last reported. */
  workedUntil: number
}

export interface RunState {
  plan: Plan
  progress: Progress
  /** In the plan's order. */
  slices: Slice[]
  updatedAt: number
}

export const noWork = (): Work => ({ candidates: [], chosen: null, rungsSpent: 0, triedWith: null })
export const unreviewed = (): Review => ({ approved: false, waived: null })

export function newSlice(id: string, at: number): Slice {
  return {
    id,
    stage: 'waiting',
    reason: null,
    since: at,
    epoch: 0,
    attempts: [],
    usage: null,
    paths: { claimed: [], ceded: [] },
    preparation: { baseline: null, unattempted: null, swept: null },
    backfill: null,
    work: noWork(),
    requests: { note: null, rerunAs: null, forced: null, message: null, isPaused: false, mustMend: false },
    review: unreviewed(),
    delivery: { commit: null, carried: [], needs: [], landed: [], wasRead: false, pullRequest: null },
    comments: [],
  }
}

export function newRun(plan: Plan, facts: Pick<Progress, 'id' | 'repo' | 'land'>, at: number): RunState {
  return {
    plan,
    progress: {
      ...facts,
      tip: plan.base,
      ref: plan.base,
      counter: 0,
      pause: null,
      branchHeld: null,
      wave: plan.settings.waves.length > 0 ? { index: 0, members: null, used: 0, openings: 0 } : null,
      gate: { rounds: 0, batch: null, suspects: [], landing: null, deferred: [] },
      sweeping: sweptSlices(plan).length > 0,
      joints: {},
      suiteRunning: null,
      suite: null,
      lastSound: null,
      amendments: [],
      amendmentCount: 0,
      correctionsDue: null,
      answers: [],
      reviewed: [],
      revision: 0,
      notices: [],
      unproved: {},
      usage: null,
      pullRequest: null,
      publishedTo: null,
      mergedInto: null,
      startedAt: at,
      workedUntil: at,
    },
    slices: plan.slices.map((slice) => newSlice(slice.id, at)),
    updatedAt: at,
  }
}
