import type { ChangeSize, CheckResult, Verdict } from './checks'
import type { Coverage, Flag } from './flags'
import type { Budget, LandMode, Rung } from './plan'

export type SliceStateName =
  'waiting' | 'working' | 'checking' | 'ready' | 'landing' | 'landed' | 'needs-you' | 'dropped'

/** `person` is a turn that someone began by typing to the agent or by editing its files. */
export type Role = 'implement' | 'backfill' | 'codemod' | 'person' | Rung

export type SuiteResult = 'passed' | 'failed' | 'already-failing' | null

export interface Usage {
  /** Without the cached tokens. */
  input: number
  output: number
  cached: number
  /** Null unless the agent reports dollars or the spec gives prices. */
  usd: number | null
}

/** A live agent that cannot go on without a person. */
export interface Attention {
  kind: 'waiting' | 'stuck' | 'startup'
  message: string
}

export interface Pause {
  kind: 'person' | 'stopped' | 'wave' | 'suite' | 'budget' | 'provider' | 'startup' | 'branch' | 'error' | 'pilot'
  message: string
  /** When the run resumes by itself. */
  until?: number
}

/** The tree that a result was checked on, when that held other slices' results too. */
export interface Together {
  commit: string
  slices: number
}

export interface Amendment {
  id: number
  text: string
  /** A regex that no added line may match. */
  forbid: string | null
  /** A pattern that no hunk may have, with the lines of one that had it. Without `bySyntax` its id comes from lines alone. */
  rejects: { pattern: string; sample: string; bySyntax?: true } | null
}

export interface Comment {
  id: string
  /** Empty for a comment on the whole slice. */
  path: string
  /** Null for a comment on the whole file. */
  line: number | null
  /** The line as it read when the comment was begun. */
  code: string
  text: string
  state: 'draft' | 'sent' | 'resolved'
  at: number
  /** Its agent has had a turn since, and changed nothing. */
  isUnanswered: boolean
}

/** One entry of a slice's conversation. */
export interface Said {
  by: 'sheaf' | 'agent' | 'question' | 'person'
  attempt: number | null
  text: string
}

/** Tokens and dollars are for the whole run. */
export interface Projection {
  remainingMs: number
  tokens: number | null
  usd: number | null
}

export interface AttemptView {
  /** From 1, across the slice's candidates; what `restore` takes. */
  number: number
  candidate: number
  role: Role
  agent: string
  verdict: Verdict | null
  reason: string | null
  /** The commit that it began from, and the commit that holds its result. */
  start: string
  snapshot: string | null
  checks: CheckResult[]
  flags: Flag[]
  coverage: Coverage | null
  together: Together | null
  /** The agent's last words. */
  summary: string | null
  startedAt: number
  endedAt: number | null
}

export interface CandidateView {
  number: number
  /** Names its terminal. */
  pane: string
  agent: string
  branch: string
  activity: 'queued' | 'preparing' | 'working' | 'checking' | 'idle'
  attention: Attention | null
  verdict: Verdict | null
  reason: string | null
  /** From 1, once every candidate has finished. */
  rank: number | null
  /** Its diff is from `start` to `snapshot`. */
  start: string | null
  snapshot: string | null
  size: ChangeSize | null
  checks: CheckResult[]
  flags: Flag[]
  coverage: Coverage | null
  tests: number | null
  matchesLeft: number | null
  usage: Usage | null
  durationMs: number
  memoryBytes: number | null
}

export interface PullRequest {
  number: number
  url: string
  state: 'open' | 'merged' | 'closed'
  /** On its head, when it was last looked at. */
  checks: 'passed' | 'failed' | 'pending' | null
  review?: 'approved' | 'changes' | null
  conflicts?: boolean
  /** On the remote. Without it, the slice's own or the integration branch. */
  branch?: string
  openedAt?: number
}

export type SliceAction = 'commit' | 'accept' | 'retry' | 'check' | 'start' | 'pick' | 'restore'

export interface SliceView {
  id: string
  dir: string
  paths: string[]
  state: SliceStateName
  reason: string | null
  verdict: Verdict | null
  /** Its commit on the integration branch. */
  commit: string | null
  /** The message that Commit will use, or used. */
  message: string
  after: string[]
  /** Predecessors that have not landed. */
  waitingFor: string[]
  attention: Attention | null
  attempts: AttemptView[]
  /** Rungs spent plus one, and the most there can be. */
  step: number
  steps: number
  /** Never empty. */
  candidates: CandidateView[]
  /** The candidate that stands for the slice; null while several are running or await a pick. */
  chosen: number | null
  /** Failures that a person accepted. Null unless the slice was accepted without passing. */
  waived: CheckResult[] | null
  together: Together | null
  /** Those of the candidate that stands for it. */
  flags: Flag[]
  coverage: Coverage | null
  matches: number | null
  usage: Usage | null
  pullRequest: PullRequest | null
  comments: Comment[]
  /** Set while its commit stays on the branch and another is made. For a `correction`, that commit must not stay. */
  fix: 'change' | 'correction' | null
  /** It gets no new turn until it is resumed. */
  isPaused: boolean
  /** Why each action would be refused now. */
  cannot: Record<SliceAction, string | null>
  /** When it entered its state. */
  since: number
}

export interface RunView {
  name: string
  title: string
  /** The root of the user's checkout. */
  repo: string
  base: string
  baseBranch: string | null
  branch: string
  tip: string
  state: 'running' | 'paused' | 'finished'
  pause: Pause | null
  land: LandMode
  suite: SuiteResult
  /** When and how the suite last ran, or why it failed. */
  suiteNote: string | null
  /** The opening wave in progress; null once everything flows. */
  wave: { number: number; size: number } | null
  gate: { activity: 'idle' | 'checking' | 'suite'; batch: string[]; rounds: number }
  matches: { total: number; left: number } | null
  usage: Usage | null
  budget: Budget
  memoryBytes: number | null
  /** Why checks cannot run just now, such as a cluster with no worker. */
  checksWait: string | null
  /** From the slices that have finished; null until there are some. */
  projection: Projection | null
  /** What was added to the spec since approval, oldest first. */
  amendments: Amendment[]
  /** The ids of the patterns that a person has marked. */
  reviewed: string[]
  /** Goes up when a setting is changed. */
  revision: number
  /** Things worth knowing that stop nothing, such as a stray write to the user's checkout. */
  notices: string[]
  /** What could not be checked, since it fails at the base too. */
  unproved: string[]
  pullRequest: PullRequest | null
  /** The branch that the run was merged into. */
  mergedInto: string | null
  slices: SliceView[]
  startedAt: number
  updatedAt: number
}

/** One line of `sheaf events`. Its type may bring further fields. */
export interface RunEventView {
  seq: number
  time: string
  type: string
  slice?: string
}

export function paneId(slice: string, candidate: number): string {
  return `${slice}#${candidate}`
}
