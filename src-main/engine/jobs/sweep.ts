import pLimit from 'p-limit'
import { needsNoInstall } from '../../core/plan/shell-lines'
import type { Outcome, Report } from '../../core/run/events'
import { onlyFoundNoTests } from '../../core/run/judge'
import { failedAmong, ownedBy, plannedSlice, sliceOf, waitingFor } from '../../core/run/lookup'
import type { Snapshot } from '../../core/run/state'
import { sweptSlices } from '../../core/plan/stages'
import { sliceTarget } from '../../core/run/targets'
import { changesBetween } from '../../git/changes'
import { ownCommit, replacePaths } from '../../git/objects'
import { treeOf } from '../../git/trees'
import { copyIndex, detachHead } from '../../slots/fill'
import { readSlotTree } from '../../slots/read-tree'
import { allEnded } from '../../system/queue'
import type { JobContext } from '../job-runner'
import type { Needs } from '../services'
import { saveTree } from '../snapshots'
import { type Checking, SWEEP, inspect, judgeResult } from './judge'
import { applyCodemod, codemodOf, isOthersPart } from './codemod'
import { watchOf } from './evidence'
import { formatted } from './format'
import { type Combined, combine, ownersNamed } from './together'

type Sweeping = Checking & Needs<'readers'>
type Results = Map<string, Snapshot>

const paneOf = (slice: string) => ({ slice, candidate: 1 })

/** Applies each codemod in the plan's order, in one checkout. Gives the tree, and the slices whose part of it is whole. */
async function applyAll(needs: Sweeping, ids: readonly string[], start: string, signal: AbortSignal) {
  const { repo, slots, steps, scratch } = needs
  const state = needs.ledger.state()
  const { copy } = state.plan.settings
  const lineOf = (id: string): string => codemodOf(state, id).join('\n')
  return needs.readers.use({ signal }, async (slot) => {
    const subject = sliceTarget(state.plan, ids[0] ?? '')
    const runSetup = () => steps.setUp(slot, subject, { signal, print: needs.screen(paneOf(subject.key)).print })
    if (ids.every((id) => needsNoInstall(lineOf(id)))) await slots.fill(slot, start, signal)
    else if (await slots.prepare(slot, { commit: start, signal, runSetup })) return { tree: start, applied: [] }
    let tree = await treeOf(repo, start)
    const applied: string[] = []
    const left = new Set(ids)
    for (const id of left) {
      // A command that names no slice does the work of all at once, unless it reads their variables.
      const served = /SHEAF_|\.(sh|[cm]?[jt]s|py)\b(?!['"])|^\.\//.test(lineOf(id))
        ? [id]
        : [...left].filter((other) => lineOf(other) === lineOf(id))
      for (const each of served) left.delete(each)
      await detachHead(slot, start)
      copyIndex(slot, slot.gitDir)
      const failure = await applyCodemod(needs, { pane: paneOf(id), slot, branch: null }, signal)
      const now = await readSlotTree(repo, slot, { start, known: tree, copy, staged: false })
      const changes = (await changesBetween(repo, tree, now)).flatMap(({ from, ...change }) =>
        from === null ? [change] : [{ ...change, path: from, newBlob: null }, change],
      )
      const own = changes.filter(({ path }) => served.some((each) => ownedBy(state, sliceOf(state, each))(path)))
      const isWhole =
        !failure && changes.every((change) => own.includes(change) || isOthersPart(state, id, change.path))
      if (isWhole) applied.push(...served)
      if (isWhole && own.length === changes.length) tree = now
      else {
        if (isWhole)
          tree = await replacePaths(
            repo,
            tree,
            own.map(({ path, newMode, newBlob }) => ({ path, mode: newMode, id: newBlob })),
            scratch,
          )
        await slots.fill(slot, tree, signal)
      }
    }
    return { tree, applied }
  })
}

/** Each slice's own part of a tree. */
async function divide(needs: Sweeping, ids: readonly string[], start: string, tree: string): Promise<Results> {
  const state = needs.ledger.state()
  const changes = await changesBetween(needs.repo, start, tree)
  const edits = changes.flatMap(({ from, path, newMode: mode, newBlob: id }) => [
    ...(from === null ? [] : [{ path: from, mode, id: null }]),
    { path, mode, id },
  ])
  const results: Results = new Map()
  for (const id of ids) {
    const owns = ownedBy(state, sliceOf(state, id))
    const own = await replacePaths(
      needs.repo,
      start,
      edits.filter(({ path }) => owns(path)),
      needs.scratch,
    )
    results.set(id, await saveTree(needs, id, start, own))
  }
  return results
}

/** Without those that come after a slice which is not among them. */
function withPredecessors({ ledger }: Sweeping, ids: readonly string[]): string[] {
  const kept = new Set<string>()
  for (const id of ids) if (waitingFor(ledger.state(), id).every((other) => kept.has(other))) kept.add(id)
  return [...kept]
}

/** The slices whose commands pass, each with the tree on which they did. */
async function soundAmong(
  needs: Sweeping,
  all: readonly string[],
  results: Results,
  start: string,
  signal: AbortSignal,
) {
  const { plan } = needs.ledger.state()
  const sound = new Map<string, Combined>()
  let rounds = 2 * Math.ceil(Math.log2(all.length + 1)) + 1

  async function sift(given: readonly string[]): Promise<void> {
    const ids = withPredecessors(
      needs,
      all.filter((id) => sound.has(id) || given.includes(id)),
    ).filter((id) => !sound.has(id))
    if (ids.length === 0 || rounds-- <= 0) return
    const together = await combine(
      needs,
      start,
      [...sound.keys(), ...ids].map((slice) => ({ slice, start, commit: results.get(slice)?.commit ?? '' })),
    )
    const { print } = needs.screen(paneOf(ids[0] ?? ''))
    const request = {
      ...together,
      targets: ids.map((id) => sliceTarget(plan, id)),
      watch: watchOf(plan, null, together.paths),
      signal,
      print,
    }
    const ran = await needs.checks.run(request)
    const failuresOf = (id: string) =>
      failedAmong(ran.get(id) ?? []).filter((check) => check.name !== 'verify' || !onlyFoundNoTests(check, []))
    for (const id of withPredecessors(
      needs,
      all.filter((id) => sound.has(id) || (ids.includes(id) && failuresOf(id).length === 0)),
    )) {
      if (!sound.has(id)) sound.set(id, together)
    }
    // Where slices share their tests, one of them may have failed the others.
    const suspects = ids.filter((id) => failuresOf(id).length > 0 && plannedSlice(plan, id).circle !== null)
    if (suspects.length < 2) return
    const named = await ownersNamed(needs, together.commit, suspects.flatMap(failuresOf))
    const unnamed = suspects.filter((id) => !named.includes(id))
    if (unnamed.length < suspects.length) return sift(unnamed)
    await sift(suspects.slice(0, suspects.length >> 1))
    await sift(suspects.slice(suspects.length >> 1))
  }

  await sift(all)
  return sound
}

/** The fast path for a mechanical change: applies every codemod, checks the whole once, and bisects only on failure. */
export async function runSweep(needs: Sweeping, job: JobContext): Promise<void> {
  const { signal } = job
  const { plan, progress } = needs.ledger.state()
  const start = progress.tip
  const waiting = sweptSlices(plan).filter((id) => sliceOf(needs.ledger.state(), id).stage === 'waiting')
  const ids = withPredecessors(needs, waiting)
  if (ids.length === 0) return job.report({ type: 'swept', results: [] })
  const { tree, applied } = await applyAll(needs, ids, start, signal)
  const commit = await ownCommit(needs.repo, await treeOf(needs.repo, tree), start, 'What the codemods made')
  const subject = { key: 'root', slice: null, dir: '.', packageName: 'root' }
  const tidy = await formatted(needs, { start, commit, tree, subject, signal })
  const results = await divide(
    needs,
    ids.filter((id) => applied.includes(id)),
    start,
    tidy,
  )

  const trialOf = async (id: string, result: Snapshot) => {
    const state = needs.ledger.state()
    const changes = await changesBetween(needs.repo, start, result.commit)
    return {
      pane: paneOf(id),
      start,
      result,
      changes,
      outside: [],
      mayChange: ownedBy(state, sliceOf(state, id)),
      signal,
    }
  }
  const clean = new Map<string, Awaited<ReturnType<typeof inspect>>>()
  for (const [id, result] of results) {
    const inspected = await inspect(needs, await trialOf(id, result))
    if (result.size.files > 0 && !inspected.outcome) clean.set(id, inspected)
  }
  const sound = await soundAmong(needs, [...clean.keys()], results, start, signal)
  const outcomes = new Map<string, Outcome>()
  const limit = pLimit(plan.settings.checkers)
  await allEnded(
    [...sound].map(([id, together]) =>
      limit(async () => {
        const inspected = clean.get(id)
        const outcome = inspected && (await judgeResult(needs, inspected, { ...together, targets: [], scope: SWEEP }))
        if (outcome?.verdict === 'passed' || outcome?.verdict === 'unverified') outcomes.set(id, outcome)
      }),
    ),
  )
  const settled = new Set(
    withPredecessors(
      needs,
      ids.filter((id) => outcomes.has(id)),
    ),
  )
  const swept: Extract<Report, { type: 'swept' }>['results'] = [...results].map(([slice, result]) => ({
    slice,
    start,
    result,
    outcome: (settled.has(slice) && outcomes.get(slice)) || null,
  }))
  job.report({ type: 'swept', results: swept })
}
