import { correctionCheck } from '../../checks/corrections'
import { type ChangedFile, pathOf, readChanged } from '../../checks/evidence/changed-file'
import { runOf } from '../../checks/evidence/coverage'
import { newInstallScripts } from '../../checks/evidence/risky-files'
import { type Sides, sidesOf } from '../../checks/evidence/test-side'
import { ownChecks, syntaxCheck } from '../../checks/own'
import type { CheckResult, FileChange } from '../../contract/checks'
import type { Hold } from '../../contract/flags'
import { isTyped, lineOf, ofKind } from '../../contract/steps'
import { someOf } from '../../core/plain-text'
import type { Outcome, Pane } from '../../core/run/events'
import { flagsOf } from '../../core/run/flags'
import { counterpart, failure, flakyAmong, outcomeOf, ownCheck, withFlags } from '../../core/run/judge'
import { attemptOf, failedAmong, plannedSlice, sliceOf, territoryOf } from '../../core/run/lookup'
import type { Snapshot } from '../../core/run/state'
import { type Target, neighbourTargets, ownTarget } from '../../core/run/targets'
import { isLockfile, isManifest } from '../../ecosystems/file-kinds'
import { withoutRuns } from '../checks'
import type { Needs } from '../services'
import type { Weighing } from './base-tests'
import { type Asking, askCritic } from './critic'
import { type Evidence, gatherEvidence, watchOf } from './evidence'
import type { Formatting } from './format'
import type { Rebasing } from './rebase'
import { type Combined, ownersNamed } from './together'
import { baselineOf, checkTargets } from './verdicts'

export type Checking = Weighing & Asking & Rebasing & Formatting & Needs<'screen'>

export interface Trial {
  pane: Pane
  start: string
  result: Snapshot
  changes: FileChange[]
  outside: string[]
  mayChange(path: string): boolean
  signal: AbortSignal
}

/** The scope of the company in which codemods are checked. */
export const SWEEP = 'the sweep'

export const NOTHING_CHANGED = ownCheck('change', 'failed', 'The agent changed nothing')

/** Tests that are written first have to describe the code as it is. Rust keeps its tests in the source. */
function backfillChecks(changes: readonly FileChange[], { sources }: Sides): CheckResult[] {
  const source = changes.filter(
    ({ path, status, removed }) =>
      status !== 'added' &&
      sources.some((file) => pathOf(file) === path) &&
      !isManifest(path) &&
      !isLockfile(path) &&
      !(path.endsWith('.rs') && removed === 0),
  )
  if (source.length === 0) return []
  return [
    ownCheck('scope', 'failed', `Changed code while only tests were due: ${someOf(source.map(({ path }) => path))}`),
  ]
}

/** A result as Sheaf's own checks see it. */
interface Inspected {
  trial: Trial
  files: ChangedFile[]
  sides: Sides
  checks: CheckResult[]
  /** Set when they settle it, and no command has to run. */
  outcome: Outcome | null
  failed(checks: CheckResult[]): Outcome
  /** Adds the flags and the rest of what was found. */
  finish(outcome: Outcome, more?: Pick<Evidence, 'findings' | 'coverage'>): Outcome
}

/** The tree of several slices that a result is checked on. */
export interface Company extends Combined {
  /** The others' commands, so that all of them see the same failures. */
  targets: Target[]
  scope: string
}

/** The checks that run none of the repository's code. */
export async function inspect(needs: Checking, trial: Trial): Promise<Inspected> {
  const { pane, start, result, changes } = trial
  const state = needs.ledger.state()
  const { plan } = state
  const slice = sliceOf(state, pane.slice)
  const planned = plannedSlice(plan, slice.id)
  const backfilling = slice.backfill?.phase === 'writing'
  const between = { place: needs.repo, from: start, to: result.commit, files: await readChanged(needs.repo, changes) }
  const { files } = between
  const sides = await sidesOf({
    ...between,
    commands: ofKind(ownTarget(state, slice.id).steps, 'verify', 'done').map(lineOf),
  })
  const own = await ownChecks({
    ...between,
    ...territoryOf(state, slice, trial.outside),
    sides,
    homes: [planned.dir, ...planned.packages],
    mayChange: trial.mayChange,
    search: backfilling ? null : plan.search,
    secrets: needs.secrets,
  })
  const allow: Hold[] = backfilling ? [...plan.settings.allow, 'test-config'] : plan.settings.allow
  const finish: Inspected['finish'] = (outcome, { findings, coverage } = { findings: [], coverage: null }) => {
    const flags = flagsOf([...findings, ...own.findings], coverage, { ...plan.settings, allow })
    return withFlags(
      { together: null, ...outcome, checks: withoutRuns(outcome.checks), coverage, matchesLeft: own.matchesLeft },
      flags,
    )
  }
  const failed = (checks: CheckResult[]): Outcome =>
    finish(failure('failed', changes.length === 0 ? [NOTHING_CHANGED, ...checks] : checks))
  const corrections = correctionCheck(slice.id, files, state.progress.amendments) ?? []
  const checks = [...own.checks, corrections, ...(backfilling ? backfillChecks(changes, sides) : [])].flat()
  const settled = (outcome: Outcome | null): Inspected => ({ trial, files, sides, checks, outcome, failed, finish })
  const { leftOut } = attemptOf(slice, slice.work.candidates[pane.candidate - 1]) ?? {}
  if (leftOut) {
    const others = checks.filter(({ name, status }) => name !== 'scope' || status === 'failed')
    return settled(finish(failure('failed', [ownCheck('scope', 'failed', leftOut), ...others], true)))
  }
  if (failedAmong(checks).length > 0) return settled(failed(checks))
  // Setting a slot up for the checks would run it.
  const isRisky = !allow.includes('risky-files') && newInstallScripts(files).length > 0
  return settled(isRisky ? finish(failure('unverified', checks)) : null)
}

/** Runs the commands and, if they pass, looks at what that proves. */
async function runCommands(needs: Checking, { trial, files, sides, checks: own }: Inspected, company: Company | null) {
  const { pane, start, changes, signal } = trial
  const state = needs.ledger.state()
  const { plan } = state
  const target = ownTarget(state, pane.slice)
  const { commit, tree } = company ?? trial.result
  const { print } = needs.screen(pane)
  const others = [...neighbourTargets(state, pane.slice, trial.outside), ...(company?.targets ?? [])]
  const request = {
    commit,
    tree,
    targets: [target, ...others],
    watch: watchOf(plan, pane.slice, company?.paths ?? files.map(pathOf)),
    // Whatever a person does may have mended the cause, and starts another epoch.
    failuresStandFor: company?.scope ?? `${pane.slice} ${sliceOf(state, pane.slice).epoch}`,
    onProgress: (more: CheckResult[]) => needs.ledger.show(pane, { checks: [...own, ...withoutRuns(more)] }),
  }
  const all = await checkTargets(needs, { ...request, signal, print }, [pane.slice])
  const now = all.filter((check) => check.target === pane.slice)
  const ran = [
    ...now,
    ...all.filter(
      (check) => check.target !== pane.slice && (!company || (check.status === 'failed' && !counterpart(check, now))),
    ),
  ]
  const isGreen = failedAmong(ran).length === 0
  const checks = [...own, ...syntaxCheck(files, sides, (path) => isGreen && runOf(ran, path)?.loaded === true), ...ran]
  const baseline = () => baselineOf(needs, target, signal)
  // A sweep has run no baseline, and runs none that would change nothing.
  const canDoWithout = company?.scope === SWEEP && isGreen && ofKind(target.steps, 'done').length === 0
  const base = canDoWithout ? [] : await baseline()
  const nothing = { findings: flakyAmong(ran), coverage: null }
  // An install that the slice did not touch fails for other reasons, such as an outage, and no agent can mend those.
  const touchesInstall = plan.setup.some(isTyped) || changes.some(({ path }) => isManifest(path) || isLockfile(path))
  const setups = failedAmong(checks).filter(({ name }) => name === 'setup')
  // Unless it runs the repository's own code, and failed in there.
  if (!touchesInstall && setups.length > 0 && (await ownersNamed(needs, commit, setups)).length === 0)
    return { ...nothing, outcome: failure('could-not-run', checks) }
  if (failedAmong(checks).length > 0) return { ...nothing, outcome: outcomeOf(pane.slice, checks, base) }

  const evidence = await gatherEvidence(needs, {
    target,
    files,
    sides,
    start,
    commit,
    tree,
    base,
    baseline,
    now,
    inCompany: company !== null,
    signal,
    print,
  })
  const outcome = outcomeOf(pane.slice, [...checks, ...evidence.checks], base)
  const blind = outcome.verdict === 'passed' && evidence.blind !== null
  return {
    outcome: blind
      ? { ...outcome, verdict: 'unverified' as const, reason: `Nothing was proved: ${evidence.blind}` }
      : outcome,
    findings: [...nothing.findings, ...evidence.findings],
    coverage: evidence.coverage,
  }
}

/** With nothing to measure the change by, only a person can say whether none was needed. */
async function isIdle(needs: Checking, { pane, changes, signal }: Trial): Promise<boolean> {
  const state = needs.ledger.state()
  const target = ownTarget(state, pane.slice)
  const hadMatches =
    sliceOf(state, pane.slice).backfill?.phase !== 'writing' && Boolean(plannedSlice(state.plan, pane.slice).matches)
  if (changes.length > 0 || hadMatches) return false
  const base = await baselineOf(needs, target, signal)
  return ofKind(target.steps, 'done').every((step) =>
    base.some(({ name, command, status }) => name === 'done' && command === lineOf(step) && status === 'passed'),
  )
}

/** The verdict on a result that Sheaf's own checks have passed. */
export async function judgeResult(needs: Checking, inspected: Inspected, company: Company | null): Promise<Outcome> {
  const { trial, failed, finish } = inspected
  const { pane, start, result, signal } = trial
  const state = needs.ledger.state()
  const backfilling = sliceOf(state, pane.slice).backfill?.phase === 'writing'
  if (await isIdle(needs, trial)) return { ...failed(inspected.checks), final: !backfilling }
  const { outcome, ...evidence } = await runCommands(needs, inspected, company)
  const together = company && { commit: company.commit, slices: company.slices }
  if (backfilling && outcome.verdict === 'unverified') {
    return failed([...outcome.checks, ownCheck('tests-kept', 'failed', `No test counts yet. ${outcome.reason}`)])
  }
  const judged = { ...(outcome.verdict === 'failed' ? failed(outcome.checks) : finish(outcome, evidence)), together }
  const { critic } = state.plan.settings
  if (!critic || backfilling || failedAmong(outcome.checks).length > 0) return judged

  needs.ledger.show(pane, { checks: [...judged.checks, ownCheck('critic', 'running', 'Running')] })
  const opinion = await askCritic(needs, { pane, agent: critic, start, commit: result.commit, signal })
  if (opinion.status === 'passed') return { ...judged, checks: [...judged.checks, opinion] }
  return {
    ...finish(failure(opinion.missing ? 'could-not-run' : 'failed', [...judged.checks, opinion]), evidence),
    together,
  }
}
