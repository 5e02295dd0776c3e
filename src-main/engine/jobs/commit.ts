import { sliceBranch } from '../../core/branches'
import { commitMessage, leadOf, sliceOf } from '../../core/run/lookup'
import { changesBetween, sizeOf } from '../../git/changes'
import { readCommit } from '../../git/objects'
import type { SliceBranches } from '../branches'
import type { Engine, JobContext } from '../context'
import type { Desks } from '../desks'
import { keepCommit } from '../snapshots'
import type { Committer } from './committer'

export interface CommitTools {
  engine: Engine
  desks: Desks
  branches: SliceBranches
  committer: Committer
}

export async function commitSlice(tools: CommitTools, id: string, job: JobContext): Promise<void> {
  const { engine, desks, branches, committer } = tools
  const { repo } = engine
  const { plan } = engine.state()
  const slice = sliceOf(engine.state(), id)
  const candidate = leadOf(slice)
  const pane = { slice: id, candidate: candidate?.number ?? 1 }
  // Leaving the desk takes a last look at it. An edit found there calls this job off.
  const desk = desks.at(pane)
  await (desk ? desks.release(desk) : desks.sync(pane))
  job.ensureWanted()
  if (!candidate?.result?.size.files) return job.report({ type: 'committed', slice: id, commit: null })
  const { start, result } = candidate
  const leaveOn = (commit: string) => branches.point(sliceBranch(plan.name, id), id, commit, 'leave')
  if (desk && slice.candidates.length > 1) await branches.point(desk.branch, id, result.commit, 'leave')

  const request = { slice: id, parent: start, message: commitMessage(plan, slice), signal: job.signal }
  let commit = await committer.withHooks(request, result)
  const made = typeof commit === 'string' ? await readCommit(repo, commit) : null
  // A hook made further commits, and a slice has one.
  if (made && made.parent !== start) commit = await committer.plain(request, made.tree)
  if (typeof commit !== 'string' || !made) {
    await leaveOn(result.commit)
    return typeof commit === 'string' ? undefined : job.report({ type: 'commit-failed', slice: id, check: commit })
  }
  await Promise.all([keepCommit(engine, id, commit), leaveOn(commit)])
  const size = made.tree === result.tree ? result.size : sizeOf(await changesBetween(repo, start, commit))
  job.report({ type: 'committed', slice: id, commit: { commit, tree: made.tree, size } })
}
