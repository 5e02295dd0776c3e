import { randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import pLimit from 'p-limit'
import type { CheckResult } from '../contract/checks'
import type { Plan, PlannedSlice, Warning } from '../contract/plan'
import type { Rehearsal } from '../contract/plan-view'
import { formatDuration, plural } from '../contract/format'
import { ofKind, pathWord } from '../contract/steps'
import { pathTest } from '../core/ownership'
import { someOf } from '../core/plain-text'
import { hasNoTests, obstacleAtBase, reasonOf } from '../core/run/judge'
import { failedAmong } from '../core/run/lookup'
import { sliceTarget } from '../core/run/targets'
import { isTestFile } from '../ecosystems/file-kinds'
import { type ListedFile, listFiles } from '../git/listing'
import { ownCommit, replacePaths, writeBlob } from '../git/objects'
import type { Repo } from '../git/repository'
import { RESCUED, safetyNet } from '../safety-net/net'
import { matchesAmong } from '../search/matches'
import { knownSecrets } from '../secrets/known'
import { removeSlotsFolderIfEmpty } from '../slots/folder'
import { dropCaches } from '../slots/supply'
import { openLog } from '../system/log'
import { endProcesses } from '../system/processes'
import { allEnded } from '../system/queue'
import { openCheckServices } from './check-services'
import { runMarker } from './markers'
import { requireHomeOutside, requireLfs, requireSendable } from './preflight'
import { repoDir } from './store'

const SOURCE = /\.([cm]?[jt]sx?|vue|svelte|py|rs|go|java|kt|scala|rb|php|c|cc|cpp|cs|swift|sh)$/
const NOT_RUN = /\.d\.[cm]?ts$|\.config\.|(^|\/)(\.|examples?\/|scripts\/|benchmarks?\/|docs\/|setup\.py$)/
const ENTRY = /(^|\/)(index|lib|main|__init__)\.\w+$/
const NO_LANGUAGE = Buffer.from(')]} broken on purpose by a rehearsal\n')

/** A file that the change will touch or, with no `find`, the slice's entry point. */
async function fileToBreak(
  repo: Repo,
  plan: Plan,
  slice: PlannedSlice,
  files: ListedFile[],
): Promise<string | undefined> {
  const owns = pathTest(slice.paths)
  const source = files.filter(
    ({ path, regular }) => regular && owns(path) && SOURCE.test(path) && !isTestFile(path) && !NOT_RUN.test(path),
  )
  const matches = plan.search ? await matchesAmong(repo, source, plan.search) : []
  return (matches.sort((a, b) => b.count - a.count)[0] ?? source.find(({ path }) => ENTRY.test(path)) ?? source[0])
    ?.path
}

function warningsAtBase(plan: Plan, slice: string, checks: CheckResult[]): Warning[] {
  const obstacle = obstacleAtBase(checks, plan.settings.untested === 'backfill')
  if (obstacle)
    return [{ code: 'could-not-run', slice, message: `${slice} cannot run at the base: ${reasonOf(obstacle)}` }]
  const warnings: Warning[] = []
  const warn = (code: string, message: string): number => warnings.push({ code, slice, message })
  for (const { name, status, summary } of checks) {
    if (name === 'done' && status === 'passed')
      warn('done-passes', `The done command of ${slice} passes before any change, so it proves nothing.`)
    if (name === 'lint' && status === 'failed')
      warn('lint-fails', `Lint of ${slice} is red at the base, so only new findings will count: ${summary}`)
    if (name !== 'verify') continue
    if (hasNoTests(checks)) warn('no-tests', `The verify command of ${slice} finds no tests.`)
    else if (status === 'failed') warn('already-failing', `The tests of ${slice} fail at the base: ${summary}`)
  }
  return warnings
}

function unverifiedWarning(slices: Rehearsal['slices']): Warning[] {
  const ids = slices.filter(({ unverified }) => unverified).map(({ id }) => id)
  const message = `These will be unverified, since no test covers their change: ${someOf(ids, 40)}. Give a \`done\`, or set \`untested\`.`
  return ids.length > 0 ? [{ code: 'will-be-unverified', message }] : []
}

/** Sets up slots and runs the baselines with no agent, then breaks a file of each slice to see that its check notices. */
export async function rehearse(
  repo: Repo,
  plan: Plan,
  { signal, onProgress }: { signal: AbortSignal; onProgress(done: number, total: number, slice: string): void },
): Promise<Rehearsal> {
  requireHomeOutside(repo)
  await requireLfs(repo, plan.base)
  await requireSendable(repo, plan)
  mkdirSync(repoDir(repo), { recursive: true, mode: 0o700 })
  const runDir = realpathSync(mkdtempSync(join(repoDir(repo), 'rehearsal-')))
  const runId = randomUUID()
  openLog(repo.env)
  const secrets = await knownSecrets(repo, plan)
  let done = 0
  const onWait = (why: string | null): void => onProgress(done, plan.slices.length, why ?? '')
  const services = await openCheckServices({
    repo,
    runId,
    runDir,
    secrets,
    plan: () => plan,
    note() {},
    notice() {},
    onWait,
  })
  const { scratch, slots, confinement } = services
  const losses: Warning[] = []
  const net = safetyNet(repo, runDir, (message) => losses.push({ code: 'checkout-changed', message }))
  const limit = pLimit(plan.settings.checkers)

  async function rehearseSlice(slice: PlannedSlice, files: ListedFile[]) {
    const target = sliceTarget(plan, slice.id)
    const checks = await services.checks.baseline(target, plan.base, { signal })
    const warnings = warningsAtBase(plan, slice.id, checks)
    const green = checks.some(({ name, status, tests }) => name === 'verify' && status === 'passed' && tests !== 0)
    const path = green ? await fileToBreak(repo, plan, slice, files) : undefined
    let noticed: boolean | null = null
    if (path) {
      const broken = [{ path, mode: '100644', id: await writeBlob(repo, NO_LANGUAGE) }]
      const commit = await ownCommit(
        repo,
        await replacePaths(repo, plan.base, broken, scratch),
        plan.base,
        'A rehearsal',
      )
      const results = await services.checks.run({
        commit,
        targets: [{ ...target, steps: ofKind(target.steps, 'build', 'verify') }],
        signal,
      })
      noticed = failedAmong(results.get(slice.id) ?? []).length > 0
      const message = `The checks of ${slice.id} still pass with ${path} broken, so they do not cover that file.`
      if (!noticed) warnings.push({ code: 'blind-check', slice: slice.id, message })
    }
    const isProved = checks.some(({ name, status }) => name === 'done' && status === 'failed')
    const unverified = !isProved && !obstacleAtBase(checks, false) && (hasNoTests(checks) || noticed === false)
    onProgress(++done, plan.slices.length, slice.id)
    return { id: slice.id, checks, noticed, unverified, warnings }
  }

  /** A pre-commit hook may run the whole suite, once for every slice. */
  async function hookCosts(): Promise<Warning[]> {
    const subject = { key: 'the hook', slice: null, dir: '.' }
    const warnings: Warning[] = []
    for (const { path } of plan.hooks.filter((hook) => hook.name === 'pre-commit' && !hook.path.startsWith('hook.'))) {
      const program = pathWord(path.startsWith('.git/') ? join(repo.root, path) : path)
      const command = `PATH="$PWD/node_modules/.bin:$PATH"; unset CI; ${path.startsWith('.husky/') ? 'sh -e' : 'command'} ${program}`
      const { durationMs } = await services.checkers({ commit: plan.base, subject, signal }, (slot) =>
        services.steps.run({ name: 'commit', command, subject, ...services.steps.within(slot) }, { signal }),
      )
      const total = `${formatDuration(durationMs * plan.slices.length)} for ${plural(plan.slices.length, 'slice')}`
      warnings.push({
        code: 'hook-cost',
        message: `The pre-commit hook takes ${formatDuration(durationMs)} a commit, so ${total}. \`hooks: false\` skips it.`,
      })
    }
    return warnings
  }

  try {
    if (confinement.exposesCheckout) await net.cast()
    const files = await listFiles(repo, plan.base)
    const rehearsed = await allEnded(plan.slices.map((slice) => limit(() => rehearseSlice(slice, files))))
    await net.haul()
    return {
      warnings: [
        ...losses,
        ...(await hookCosts()),
        ...unverifiedWarning(rehearsed),
        ...rehearsed.flatMap((each) => each.warnings),
      ],
      slices: rehearsed.map(({ warnings: _all, ...rest }) => rest),
    }
  } finally {
    await endProcesses(runMarker(runId))
    await services.close()
    await Promise.all(slots.all().map(slots.discard))
    await net.haul()
    removeSlotsFolderIfEmpty(runDir)
    dropCaches(repo.env, runDir)
    rmSync(existsSync(join(runDir, RESCUED)) ? scratch : runDir, { recursive: true, force: true })
  }
}
