import type { CheckResult, Verdict } from '../../contract/checks'
import type { RunCommand } from '../../contract/commands'
import type { Coverage, Flag } from '../../contract/flags'
import type { Plan } from '../../contract/plan'
import type { PublishedTo } from '../../contract/finish'
import type { Pause, PullRequest, Said, Together, Usage } from '../../contract/run'
import type { Baseline, Joint, Landing, MatchCount, RunState, Snapshot, SuiteRecord } from './state'

export interface Pane {
  slice: string
  candidate: number
}

export interface Outcome {
  /** Null when the turn was cut short and a person has to look. */
  verdict: Verdict | null
  reason: string | null
  checks: CheckResult[]
  flags?: Flag[]
  coverage?: Coverage | null
  together?: Together | null
  matchesLeft: MatchCount[] | null
  final: boolean
}

/** What the finishing steps tell a run. */
export type FinishCommand =
  /** Puts every landed commit through the gate again, on top of this plan's base, which holds the slices in `merged`. */
  | { type: 'rebase'; plan: Plan; merged?: string[] }
  /** What a copy of the run spent and noticed on a moved base, whatever came of it. */
  | { type: 'trial-ended'; usage: Usage | null; notices: string[] }
  /** That copy's result has been merged. */
  | { type: 'adopt'; trial: RunState }
  /** The same slices, with other settings. */
  | { type: 'resettle'; plan: Plan }
  /** A landed slice is about to be edited by hand. */
  | { type: 'fix'; slice: string }
  | { type: 'published'; slice: string | null; pullRequest: PullRequest }
  | { type: 'publishing'; to: PublishedTo }
  | { type: 'merged'; into: string }

export type Command = Exclude<RunCommand, { type: 'add-slice' }> | FinishCommand | { type: 'change-plan'; plan: Plan }

/** What the scheduler decides. */
export type Decision =
  | { type: 'wave-opened'; members: string[] }
  /** `used` of its members were no libraries, which is too few. */
  | { type: 'wave-extended'; used: number }
  | { type: 'wave-closed'; pause: Pause | null }
  | { type: 'slice-started'; slice: string }
  | ({ type: 'turn-started' } & Pane)
  | { type: 'predecessors-landed'; slice: string }
  | { type: 'joint-started'; joint: Joint }
  | { type: 'gate-started'; batch: string[] }
  | { type: 'suite-started'; final: boolean }
  | { type: 'paused'; pause: Pause }

/** What jobs, agents and slots report. */
export type Report =
  /** `alreadyDone` holds the checks of a slice whose matches earlier slices have removed. */
  /** With `start`, its work goes on top of predecessors that have yet to land. */
  | { type: 'prepared'; slice: string; baseline: Baseline | null; alreadyDone: Outcome | null; start?: string }
  | { type: 'baseline-taken'; slice: string; baseline: Baseline }
  /** A result with no outcome takes the usual way. */
  | { type: 'swept'; results: { slice: string; start: string; result: Snapshot; outcome: Outcome | null }[] }
  /** It waits for the rest of its circle, or for the slices that `culprits` names. */
  | ({ type: 'deferred'; checks: CheckResult[]; culprits: string[] } & Pane)
  | ({ type: 'rebased'; start: string; result: Snapshot } & Pane)
  /** With an outcome, the turn failed by itself and nothing is checked. */
  | ({ type: 'turn-ended'; result: Snapshot | null; outcome: Outcome | null } & Pane)
  /** The turn goes back to the queue and costs no rung. */
  | ({ type: 'turn-interrupted'; result: Snapshot | null } & Pane)
  | ({ type: 'person-turn' } & Pane)
  /** `start` is given when the edit was made on the work as it was before a rebase. */
  | ({ type: 'edited'; start?: string; result: Snapshot } & Pane)
  /** The turn that is queued goes on from this. */
  | ({ type: 'edited-before-turn'; start: string; result: Snapshot } & Pane)
  /** Work found in a slot that its slice had moved on from. */
  | ({ type: 'rescued'; start: string; result: Snapshot } & Pane)
  /** `outside` lists the changed paths that the slice does not own. */
  | ({ type: 'checked'; outcome: Outcome; outside: string[] } & Pane)
  /** Its attempt did work that no result can hold. */
  | ({ type: 'left-out'; message: string } & Pane)
  | ({ type: 'said' } & Said & Pane)
  | { type: 'corrections-checked'; broken: (Pane & { commit: string | null; check: CheckResult; isLanded: boolean })[] }
  | ({ type: 'usage'; usage: Usage } & Pane)
  | ({ type: 'conversation'; conversation: { id: string; slot: number } | null } & Pane)
  /** `commit` is null when there was nothing to commit. */
  | { type: 'committed'; slice: string; commit: Snapshot | null }
  | { type: 'commit-failed'; slice: string; check: CheckResult }
  | { type: 'slice-failed'; slice: string; reason: string }
  | { type: 'gate-passed'; landing: Landing }
  /** `named` own the files that the failure points to. */
  | { type: 'gate-failed'; batch: string[]; checks: CheckResult[]; named?: string[] }
  | { type: 'branch-moved'; to: string }
  | { type: 'branch-freed' }
  | {
      type: 'suite-ended'
      record: SuiteRecord
      culprit: { slice: string; check: CheckResult } | null
      checked: string[]
      doubts: CheckResult[]
    }
  | { type: 'notice'; message: string }

export type RunEvent = Decision | Report | { type: 'command'; command: Command }
