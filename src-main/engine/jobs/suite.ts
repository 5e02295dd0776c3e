import type { CheckResult } from '../../contract/checks'
import { plural } from '../../contract/format'
import type { SuiteResult } from '../../contract/run'
import { type Step, ofKind } from '../../contract/steps'
import { sum } from '../../core/plan/lists'
import { counterpart, doubtsAmong, excused, isKnownFailure, onlyFoundNoTests, reasonOf } from '../../core/run/judge'
import { landedCommits, failedAmong, sliceOf } from '../../core/run/lookup'
import { type Target, deferredTargets, suiteTarget } from '../../core/run/targets'
import { treeOf } from '../../git/trees'
import type { JobContext } from '../job-runner'
import type { Needs } from '../services'
import { afterSuiteFirst } from './suite-first'
import { type Judging, checkTargets, withoutFlakes } from './verdicts'

interface Tip {
  at: string
  final: boolean
  /** With this, tests that have passed on the same tree for a slice do not run again. */
  tree?: string
}

interface Finding {
  result: SuiteResult
  note: string | null
  doubts?: CheckResult[]
  culprit?: { slice: string; check: CheckResult }
}

/** The first landed commit at which `fails`, given that it fails at the tip. */
async function bisect(needs: Needs<'ledger'>, fails: (commit: string) => Promise<boolean>) {
  const commits = landedCommits(needs.ledger.state())
  let sound = commits.findIndex(({ commit }) => commit === needs.ledger.state().progress.lastSound)
  let broken = commits.length - 1
  while (broken - sound > 1) {
    const middle = Math.floor((sound + broken) / 2)
    if (await fails(commits[middle]?.commit ?? '')) broken = middle
    else sound = middle
  }
  return commits[broken]
}

async function judgeSuite(needs: Judging, target: Target, tip: Tip, signal: AbortSignal): Promise<Finding> {
  const { at, final } = tip
  const { plan, progress, slices } = needs.ledger.state()
  const resultsAt = async (commit: string, steps = target.steps) =>
    (await needs.checks.run({ commit, targets: [{ ...target, steps }], signal, urgent: true })).get(target.key) ?? []
  const passOf = (step: Step) => (tip.tree === undefined ? undefined : needs.checks.knownPass(tip.tree, target, step))
  const passed = ofKind(target.steps, 'verify').flatMap((step) => passOf(step) ?? [])
  // Tests that have yet to run need the builds' output.
  const left = target.steps.every(passOf) ? [] : target.steps.filter((step) => step.kind !== 'verify' || !passOf(step))
  const results = [...(await resultsAt(at, left)), ...passed.map((check) => ({ ...check, target: target.key }))]
  const isEarly = !final && progress.gate.deferred.length > 0
  // Half way through a migration a failure decides nothing, so it is not worth a second run of the suite.
  const needsBase = failedAmong(results).some((check) => !isEarly || onlyFoundNoTests(check, []))
  const base = needsBase ? await needs.checks.baseline(target, plan.base, { signal }) : []
  const atBase = (check: CheckResult): CheckResult[] => failedAmong(base).filter((each) => counterpart(check, [each]))
  const accepted = slices.flatMap((slice) => slice.review.waived ?? []).filter((check) => check.failures?.length)
  const known = (check: CheckResult): CheckResult[] => [...atBase(check), ...accepted]
  const counted = results.filter((check) => check.name !== 'verify' || !onlyFoundNoTests(check, base))
  const news = isEarly ? [] : failedAmong(counted).filter((check) => !isKnownFailure(check, known(check)))
  const ran = await withoutFlakes(
    needs.checks,
    { commit: at, targets: [target], signal, urgent: true },
    target,
    counted,
    news,
  )
  const red = failedAmong(ran)
  const [anyRed] = red
  if (!anyRed) {
    if (!ran.some(({ name }) => name === 'verify')) return { result: null, note: 'The suite found no tests.' }
    const tests = sum(ran.map((check) => check.tests ?? 0))
    return { result: 'passed', note: tests > 0 ? `${plural(tests, 'test')} passed` : null, doubts: doubtsAmong(ran) }
  }
  const confined = [...red, ...failedAmong(base)].find(({ denied }) => denied !== undefined)
  if (confined) return { result: 'failed', note: confined.summary }
  if (isEarly) {
    return { result: null, note: `The suite is red while dependents are still to come: ${anyRed.summary}` }
  }
  if (red.every((check) => isKnownFailure(check, atBase(check)))) {
    return {
      result: 'already-failing',
      note: `It fails at the base too: ${anyRed.summary}`,
      doubts: doubtsAmong(red.map((check) => excused(check, atBase(check)))),
    }
  }
  const failed = red.find((check) => !isKnownFailure(check, known(check)))
  if (!failed) return { result: 'already-failing', note: `It fails as was accepted: ${anyRed.summary}` }

  // A migration may be red half way for other reasons, so where tests have names, only these ones count.
  const fresh = failed.failures?.filter((name) => !known(failed).some((check) => check.failures?.includes(name))) ?? []
  const fails = async (commit: string): Promise<boolean> => {
    const there = counterpart(failed, failedAmong(await resultsAt(commit)))
    if (!there || fresh.length === 0) return there !== undefined && !isKnownFailure(there, atBase(there))
    return fresh.some((name) => there.failures?.includes(name))
  }
  // Bisecting a failure that comes and goes would blame a slice at random.
  if (!(await fails(at))) {
    return {
      result: 'failed',
      note: `It failed in a way that a second run did not repeat, so it may be flaky: ${failed.summary}`,
    }
  }
  const first = await bisect(needs, fails)
  if (!first) return { result: 'failed', note: failed.summary }
  const waivedTests = sliceOf(needs.ledger.state(), first.slice).review.waived?.some((check) => check.name === 'verify')
  if (waivedTests && fresh.length === 0) {
    return {
      result: 'already-failing',
      note: `It fails from ${first.slice} on, which was accepted with failing tests.`,
    }
  }
  const note = `The suite fails from the commit of ${first.slice} on: ${failed.summary}`
  return { result: 'failed', note, culprit: { slice: first.slice, check: { ...failed, name: 'suite', target: null } } }
}

/** The full suite on the tip and, at the end of the run, every check that the gate put off. */
export async function judgeTip(
  needs: Judging,
  tip: Tip,
  signal: AbortSignal,
): Promise<Finding & { checked: string[] }> {
  const { at, final, tree } = tip
  const suite = suiteTarget(needs.ledger.state().plan)
  const targets = final ? deferredTargets(needs.ledger.state()) : []
  const left = tree === undefined ? targets : await afterSuiteFirst(needs, { commit: at, tree }, targets, signal)
  const putOff = await checkTargets(needs, { commit: at, targets: left, signal, urgent: true }, [])
  const broken = failedAmong(putOff)
  const finding: Finding =
    suite.steps.length === 0 ? { result: null, note: null } : await judgeSuite(needs, suite, tip, signal)
  if (broken.length > 0) {
    finding.result = 'failed'
    finding.note = `A check that the gate had put off fails. ${broken.slice(0, 3).map(reasonOf).join('; ')}`
  }
  return {
    ...finding,
    checked: [suite, ...targets].map(({ key }) => key),
    doubts: [...(finding.doubts ?? []), ...doubtsAmong(putOff)],
  }
}

export async function runSuite(needs: Judging & Needs<'repo'>, { at, final }: Tip, job: JobContext): Promise<void> {
  const tip = { at, final, tree: await treeOf(needs.repo, at) }
  const { result, note, culprit = null, checked, doubts = [] } = await judgeTip(needs, tip, job.signal)
  job.report({ type: 'suite-ended', record: { at, final, result, note }, culprit, checked, doubts })
}
