import type { CheckResult } from '../../contract/checks'
import { refuse } from '../../contract/problem'
import { integrationBranch } from '../../core/branches'
import { someOf } from '../../core/plain-text'
import { surplus } from '../../core/plan/lists'
import { withRequired } from '../../core/run/batches'
import { restackFor } from '../../core/run/fixes'
import { counterpart, doubtsAmong, fileOfFinding, ledBy, ownCheck } from '../../core/run/judge'
import { failedAmong, isBeingFixed, isFinished, leadOf, ownerOf, sliceOf } from '../../core/run/lookup'
import type { Landing, RunState, Slice } from '../../core/run/state'
import { dependentsOf, ownTarget, wideTarget } from '../../core/run/targets'
import { changedPaths } from '../../git/changes'
import { readCommit } from '../../git/objects'
import { checkoutOn, setRef } from '../../git/refs'
import { resolveCommit, treeOf } from '../../git/trees'
import { withoutRuns } from '../checks'
import type { JobContext } from '../job-runner'
import type { Needs } from '../services'
import { keepCommit } from '../snapshots'
import { breachIn } from './corrections'
import { type Rebasing, replayWithLockfiles } from './rebase'
import { afterSuiteFirst } from './suite-first'
import { ownersNamed } from './together'
import { type Judging, baselineOf, checkTargets } from './verdicts'

type Gating = Judging & Rebasing & Needs<'committer'>
type Moving = Needs<'repo' | 'ledger' | 'exclusively'>

interface Top {
  commit: string
  tree: string
}

type Stacked = { top: Top; commits: Landing['slices'][number]['commits'] }

async function stack(needs: Gating, id: string, commits: readonly string[], onto: Top, signal: AbortSignal) {
  const stacked: Stacked = { top: onto, commits: [] }
  for (const commit of commits) {
    const { parent, tree, author, message } = await readCommit(needs.repo, commit)
    const below = stacked.top
    if (parent === below.commit) stacked.top = { commit, tree }
    else {
      const merge = await replayWithLockfiles(needs, { slice: id, parent, commit }, below.commit, signal)
      if (merge.conflicts.length > 0) {
        const summary = `It conflicts with the integration branch in ${someOf(merge.conflicts)}`
        return ownCheck('conflict', 'failed', summary, merge.conflicts.join('\n'))
      }
      if (merge.tree === below.tree) continue
      const moved = await needs.committer.plain(
        { slice: id, parent: below.commit, message, signal },
        merge.tree,
        author,
      )
      if (typeof moved !== 'string') refuse('commit-failed', moved.summary, 'Mend that, then resume.')
      stacked.top = { commit: moved, tree: merge.tree }
    }
    stacked.commits.push({ commit: stacked.top.commit, parent: below.commit })
  }
  return stacked
}

/** The branch with each fix of this batch in the place of the commit that it replaces. */
async function restack(needs: Gating, batch: readonly string[], signal: AbortSignal) {
  const steps = restackFor(needs.ledger.state(), batch)
  const commit = steps[0]?.parent ?? needs.ledger.state().progress.tip
  let top = { commit, tree: await treeOf(needs.repo, commit) }
  const restacked: Landing['restacked'] = []
  for (const { slice, old, take } of steps) {
    const stacked = await stack(needs, slice, [take], top, signal)
    if (!('top' in stacked)) return stacked
    top = stacked.top
    restacked.push({ old, now: stacked.commits[0] ?? null })
  }
  return { top, restacked }
}

/** What the root's own checks find in the files of slices that have yet to land is put off until those have. */
async function withoutOthersFindings(
  needs: Gating,
  checks: readonly CheckResult[],
  batch: readonly string[],
  signal: AbortSignal,
): Promise<CheckResult[]> {
  const state = needs.ledger.state()
  const wide = wideTarget(state.plan)
  const failed = failedAmong(checks).filter(({ target, name }) => target === wide.key && name === 'lint')
  const isToCome = (slice: Slice | undefined): boolean =>
    slice !== undefined && slice.stage !== 'landed' && !batch.includes(slice.id)
  if (failed.length === 0 || !state.slices.some(isToCome)) return [...checks]
  const base = await baselineOf(needs, wide, signal)
  return checks.flatMap((check) => {
    if (!failed.includes(check)) return check
    const news = surplus(check.findings ?? [], counterpart(check, base)?.findings ?? [])
    const own = news.find(
      (finding) => fileOfFinding(finding) !== '' && !isToCome(ownerOf(state, fileOfFinding(finding))),
    )
    return own === undefined ? [] : ledBy(check, own)
  })
}

/** Whether only the suite is left after this batch, and nobody is waiting to see it land before that. */
const isClosing = ({ progress, slices }: RunState, batch: readonly string[]): boolean =>
  progress.land === 'auto' && slices.every((slice) => isFinished(slice) || batch.includes(slice.id))

/** Puts the batch on the tip and checks exactly that tree. */
export async function runGate(needs: Gating, batch: string[], job: JobContext): Promise<void> {
  const { tip } = needs.ledger.state().progress
  const fail = (slices: string[], checks: CheckResult[], named: string[] = []): void =>
    job.report({ type: 'gate-failed', batch: slices, checks, named })
  for (const id of batch) {
    const { start, result } = leadOf(sliceOf(needs.ledger.state(), id)) ?? {}
    const breach = start && result && (await breachIn(needs, id, start, result.commit))
    if (breach) return fail([id], [breach])
  }
  const ground = await restack(needs, batch, job.signal)
  if (!('top' in ground)) return fail(batch, [ground])
  let { top } = ground
  const slices: Landing['slices'] = []
  for (const id of batch) {
    job.signal.throwIfAborted()
    const slice = sliceOf(needs.ledger.state(), id)
    const { carried, commit: own } = slice.delivery
    const stacked = await stack(
      needs,
      id,
      isBeingFixed(slice) ? [] : [...carried, ...(own ? [own.id] : [])],
      top,
      job.signal,
    )
    if ('top' in stacked) {
      top = stacked.top
      slices.push({ id, commits: stacked.commits })
    } else if (
      slices.length === 0 ||
      batch.some((other) => other !== id && withRequired(needs.ledger.state(), [other]).includes(id))
    ) {
      return fail(slices.length === 0 ? [id] : batch, [stacked])
    }
    // Otherwise it stays queued, since what it conflicts with may never land.
  }
  const ids = slices.map(({ id }) => id)
  const changed = await changedPaths(needs.repo, tip, top.commit)
  const { check, deferred } = dependentsOf(needs.ledger.state(), ids, changed)
  const targets = [
    ...ids.map((id) => ownTarget(needs.ledger.state(), id)),
    ...(isClosing(needs.ledger.state(), ids) ? await afterSuiteFirst(needs, top, check, job.signal) : check),
    wideTarget(needs.ledger.state().plan),
  ]
  const all = withoutRuns(await checkTargets(needs, { ...top, targets, signal: job.signal, urgent: true }, ids))
  const checks = await withoutOthersFindings(needs, all, ids, job.signal)
  const failed = failedAmong(checks)
  if (failed.length > 0) return fail(ids, failed, await ownersNamed(needs, top.commit, failed))
  if (checks.length < all.length) deferred.push(wideTarget(needs.ledger.state().plan).key)
  await keepCommit(needs, '.gate', top.commit)
  job.report({
    type: 'gate-passed',
    landing: {
      tip: top.commit,
      slices,
      restacked: ground.restacked,
      checked: targets.map(({ key }) => key),
      deferred,
      doubts: doubtsAmong(checks),
    },
  })
}

export const branchHolder = (needs: Moving): Promise<string | null> =>
  needs.exclusively(() => checkoutOn(needs.repo, integrationBranch(needs.ledger.state().plan.name)))

/** Moves the integration branch, unless somebody is on it or has moved it. Safe to repeat. */
export async function moveBranch(needs: Moving, { from, to }: { from: string; to: string }): Promise<void> {
  const branch = integrationBranch(needs.ledger.state().plan.name)
  const ref = `refs/heads/${branch}`
  const [holder, actual] = await Promise.all([branchHolder(needs), resolveCommit(needs.repo, ref)])
  if (actual !== to) {
    if (holder) {
      const message = `Landing waits, because ${branch} is checked out in ${holder}. Switch to another branch there.`
      return needs.ledger.dispatch({ type: 'paused', pause: { kind: 'branch', message } })
    }
    if (actual !== null && actual !== from) {
      refuse(
        'branch-moved',
        `${branch} was moved to ${actual.slice(0, 12)}, which Sheaf has not checked.`,
        `Keep that work with \`git branch my-work ${actual.slice(0, 12)}\`, run \`git branch -f ${branch} ${from.slice(0, 12)}\`, then resume.`,
      )
    }
    await setRef(needs.repo, ref, to, actual ?? '')
  }
  // Recorded even if the job was called off, since the branch has moved.
  needs.ledger.dispatch({ type: 'branch-moved', to })
}
