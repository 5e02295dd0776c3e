import type { CheckRequest, CheckRunner } from '../checks/check-runner'
import type { CheckResult } from '../contract/checks'
import { type Step, isTyped, lineOf } from '../contract/steps'
import { failedAmong } from '../core/run/lookup'
import type { Target } from '../core/run/targets'
import { untilAborted } from '../system/queue'

const RESULTS_KEPT = 5000
/** Any other typed command may read SHEAF_SLICE, and so do something else for each slice. */
const PLAIN_RUNNER =
  /^(?:cd [\w./-]+ && )?(?:go|cargo|pytest|python3? -m \w+|mvn|node --test|npx|p?npm (?:run )?[\w:-]+$|yarn [\w:-]+$)[^$`;|&]*$/

export interface RememberedRequest extends CheckRequest {
  /** Names what is checked. Steps that have passed on it do not run again. */
  tree?: string | undefined
  /** Nor do those that have failed on it under this name. */
  failuresStandFor?: string
}

/** A check runner that remembers. */
export interface Checks {
  run(request: RememberedRequest): Promise<Map<string, CheckResult[]>>
  /** A step's pass on a tree, among whichever steps it ran. */
  knownPass(tree: string, target: Target, step: Step): CheckResult | undefined
  /** Replaces what is remembered of a target. */
  settle(request: RememberedRequest, target: Target, results: CheckResult[]): void
  /** A target's steps before the change; none when its directory is absent there. */
  baseline(
    target: Target,
    commit: string,
    watching: Pick<CheckRequest, 'signal' | 'print' | 'watch'>,
    reuse?: boolean,
  ): Promise<CheckResult[]>
  /** The same, if this process has run them. */
  knownBaseline(target: Target, commit: string): CheckResult[]
}

/** Which lines ran is far too much to store. */
export const withoutRuns = (checks: readonly CheckResult[]): CheckResult[] =>
  checks.map(({ runs: _runs, ...check }) => check)

/** The same for targets that would do the same, as the slices of one package do. */
function workOf({ key, steps }: Target): string {
  const isOwn = steps.some((step) => isTyped(step) && !PLAIN_RUNNER.test(step.command))
  return JSON.stringify([
    isOwn && key,
    steps.map(({ kind, dir, command, searchPaths }) => [kind, dir, command, searchPaths]),
  ])
}

const forTarget = ({ key }: Target, results: readonly CheckResult[]): CheckResult[] =>
  results.map((check) => ({ ...check, target: key }))

export function createChecks(runner: CheckRunner, existsAt: (commit: string, dir: string) => Promise<boolean>): Checks {
  const remembered = new Map<
    string,
    { results: CheckResult[]; watched: Set<string> | null; failedFor: string | undefined }
  >()
  const running = new Map<string, Promise<unknown>>()
  const passes = new Map<string, CheckResult>()
  const baselines = new Map<string, CheckResult[]>()
  const keyOf = (at: string | undefined, target: Target): string => `${at} ${workOf(target)}`

  // An entry stands for all of a target's steps at once, so nothing ever runs without the build before it.
  function recall(
    { tree, watch, failuresStandFor, atBase }: RememberedRequest,
    target: Target,
  ): CheckResult[] | undefined {
    if (target.steps.length === 0) return []
    const entry = tree === undefined ? undefined : remembered.get(keyOf(tree, target))
    if (!entry || (!atBase && watch?.paths.some((path) => !entry.watched?.has(path)))) return undefined
    return entry.failedFor === undefined || entry.failedFor === failuresStandFor ? entry.results : undefined
  }

  const settle: Checks['settle'] = ({ tree, watch, failuresStandFor, atBase }, target, results) => {
    if (passes.size > RESULTS_KEPT) passes.clear()
    for (const step of tree === undefined ? [] : target.steps) {
      const key = keyOf(tree, { ...target, steps: [step] })
      const result = results.find(({ name, command }) => name === step.kind && command === lineOf(step))
      if (result?.status === 'passed') passes.set(key, withoutRuns([result])[0] ?? result)
      else passes.delete(key)
    }
    const failed = failedAmong(results)
    const isLasting =
      failuresStandFor !== undefined &&
      !failed.some(({ name, missing, timedOut }) => name === 'setup' || missing || (atBase && timedOut))
    if (tree === undefined || (failed.length > 0 && !isLasting)) return
    if (remembered.size > RESULTS_KEPT) remembered.clear()
    remembered.set(keyOf(tree, target), {
      results,
      watched: watch ? new Set(watch.paths) : null,
      failedFor: failed.length > 0 ? failuresStandFor : undefined,
    })
  }

  const run: Checks['run'] = async (request) => {
    const { tree, signal } = request
    const underWay = (): Promise<unknown>[] =>
      tree === undefined ? [] : request.targets.flatMap((target) => running.get(keyOf(tree, target)) ?? [])
    while (underWay().length > 0) await untilAborted(Promise.allSettled(underWay()), signal)
    const known = new Map(request.targets.map((target) => [target, recall(request, target)]))
    const byWork = new Map(
      request.targets
        .filter((target) => !known.get(target))
        .toReversed()
        .map((target) => [workOf(target), target]),
    )
    const targets = [...byWork.values()].toReversed()
    const work = runner.run({ ...request, targets }).then((ran) => {
      for (const target of targets) settle(request, target, ran.get(target.key) ?? [])
      return ran
    })
    const keys = tree === undefined ? [] : targets.map((target) => keyOf(tree, target))
    const ended = work.finally(() => keys.forEach((key) => running.delete(key)))
    for (const key of keys) running.set(key, ended)
    const ran = await ended
    return new Map(
      request.targets.map((target) => [
        target.key,
        forTarget(target, known.get(target) ?? ran.get(byWork.get(workOf(target))?.key ?? '') ?? []),
      ]),
    )
  }

  return {
    run,
    settle,
    knownPass: (tree, target, step) => passes.get(keyOf(tree, { ...target, steps: [step] })),
    knownBaseline: (target, commit) => forTarget(target, baselines.get(keyOf(commit, target)) ?? []),
    async baseline(target, commit, watching, reuse = true) {
      const key = keyOf(commit, target)
      const known = reuse && baselines.get(key)
      if (known) return forTarget(target, known)
      if (!(await existsAt(commit, target.dir))) return []
      const request = {
        ...watching,
        commit,
        targets: [target],
        atBase: true,
        ...(reuse && { tree: commit, failuresStandFor: 'the base' }),
      }
      const results = (await run(request)).get(target.key) ?? []
      if (!results.some(({ timedOut }) => timedOut)) baselines.set(key, results)
      return results
    },
  }
}
