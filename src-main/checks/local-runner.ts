import { lstatSync } from 'node:fs'
import { join } from 'node:path'
import type { CheckName, CheckResult } from '../contract/checks'
import type { Plan } from '../contract/plan'
import { type Step, isTyped, lineOf, ofKind } from '../contract/steps'
import { someOf } from '../core/plain-text'
import type { Target } from '../core/run/targets'
import { runGit } from '../git/runner'
import { type Slot, fieldsOf, slotGit } from '../slots/slot'
import { allEnded } from '../system/queue'
import type { BuildCache } from './build-cache'
import type { CheckRequest, CheckRunner } from './check-runner'
import type { Checkers } from './checkers'
import { startProbes } from './probes'
import { secondLook } from './second-look'
import type { StepRunner } from './step-runner'

/** Filling another slot only pays for itself over a few targets. */
const TARGETS_PER_SLOT = 4

/** A linter that fixes what it finds would leave the tests to judge other code than the commit holds. */
async function withFixesUndone(slot: Slot, lint: CheckResult, since: number): Promise<CheckResult> {
  const differing = await slotGit(slot.repo, slot, [
    'diff',
    '--name-only',
    '-z',
    '--no-ext-diff',
    '--ignore-submodules',
  ])
  // What the build wrote before it stays.
  const fixed = fieldsOf(differing).filter(
    (path) => (lstatSync(join(slot.dir, path), { throwIfNoEntry: false })?.mtimeMs ?? 0) >= since,
  )
  if (fixed.length === 0) return lint
  await slotGit(slot.repo, slot, ['checkout-index', '-f', '-z', '--stdin'], { input: `${fixed.join('\0')}\0` })
  if (lint.status !== 'passed') return lint
  return {
    ...lint,
    status: 'warned',
    summary: `It passed only by fixing ${someOf(fixed)}, and those fixes are not kept`,
  }
}

/** A step for one package cannot run once that package is gone. That proves nothing, and is no failure to repair. */
async function removedPackage(slot: Slot, step: Step, { dir }: Target, commit: string): Promise<string | null> {
  const home = step.package ?? dir
  if (step.kind === 'done' || home === '.' || !lineOf(step).includes(home)) return null
  const { code } = await runGit(slot.repo, ['cat-file', '-e', `${commit}:${home}`], { expect: [1, 128] })
  return code === 0 ? null : home
}

/** Runs checks on this machine, in the checkers' slots. */
export function localCheckRunner(
  checkers: Checkers,
  steps: StepRunner,
  plan: () => Plan,
  builds: BuildCache,
): CheckRunner {
  async function runStep(slot: Slot, step: Step, subject: Target, request: CheckRequest): Promise<CheckResult> {
    const name = step.kind as CheckName
    const builtAt = ofKind(subject.steps, 'build').length === 0 ? 0 : Date.now()
    const { commit, watch = { paths: [], report: null } } = request
    const probes =
      name === 'verify' ? await startProbes(slot, step, commit, watch, steps.variables(subject)) : undefined
    const place = steps.within(slot, { writable: probes?.dir })
    let result = await steps.run(
      { name, command: lineOf(step), subject, ...place, env: probes?.env, line: probes?.line, learn: probes?.read },
      request,
    )
    if (request.atBase) result = await secondLook(steps, slot, { result, subject }, request)
    if (name === 'lint' && result.missing && !isTyped(step)) {
      return {
        ...result,
        status: 'warned',
        missing: false,
        unproved: `${subject.key}: \`${step.command}\` is not installed, so it was not run.`,
      }
    }
    if (name === 'lint') result = await withFixesUndone(slot, result, builtAt)
    const removed = result.status === 'failed' ? await removedPackage(slot, step, subject, commit) : null
    if (removed === null || !plan().packages.some(({ dir }) => dir === removed)) return result
    return { ...result, status: 'warned', summary: `${removed} was removed`, tests: 0, failures: [] }
  }

  async function runTarget(
    slot: Slot,
    target: Target,
    request: CheckRequest,
    built: Map<string, CheckResult>,
  ): Promise<CheckResult[]> {
    const results: CheckResult[] = []
    for (const step of target.steps) {
      const running = {
        name: step.kind as CheckName,
        status: 'running' as const,
        target: target.key,
        command: lineOf(step),
      }
      request.onProgress?.([...results, { ...running, durationMs: 0, summary: 'Running', detail: '', tests: null }])
      const run = () => runStep(slot, step, target, request)
      const isShared = step.kind === 'build' && !isTyped(step)
      const result = isShared
        ? (built.get(lineOf(step)) ?? (await builds(slot, step, request.commit, run)))
        : await run()
      if (isShared) built.set(lineOf(step), result)
      results.push({ ...result, target: target.key })
      // Whatever comes after a build reads its output.
      if (step.kind === 'build' && results.at(-1)?.status === 'failed') break
    }
    return results
  }

  return {
    async run(request) {
      const results = new Map<string, CheckResult[]>()
      const left = [...request.targets]
      const lane = (subject: Target): Promise<void> =>
        checkers({ ...request, subject }, async (slot, setupFailure) => {
          const built = new Map<string, CheckResult>()
          for (let target = left.shift(); target; target = left.shift()) {
            results.set(
              target.key,
              setupFailure ? [{ ...setupFailure, target: target.key }] : await runTarget(slot, target, request, built),
            )
          }
        })
      const lanes = Math.min(plan().settings.checkers, Math.ceil(left.length / TARGETS_PER_SLOT))
      await allEnded(left.slice(0, lanes).map(lane))
      return results
    },
  }
}
