import { createHash } from 'node:crypto'
import { existsSync, readdirSync, statSync } from 'node:fs'
import { basename, join } from 'node:path'
import { refuse } from '../contract/problem'
import { safeName } from '../core/branches'
import { viewOf } from '../core/run/view'
import type { Repo } from '../git/repository'
import { sheafHome } from '../system/paths'
import { journalFile, openJournal } from './journal'
import { isLocked } from './lock'
import type { StoredRun } from './types'

/** The same from every worktree of a repository. */
export function repoDir(repo: Repo): string {
  const hash = createHash('sha256').update(repo.commonDir).digest('hex').slice(0, 12)
  const name = basename(repo.commonDir.replace(/\/\.git$/, ''))
  return join(sheafHome(repo.env), 'repos', `${safeName(name)}-${hash}`)
}

export const runDirOf = (repo: Repo, name: string): string => join(repoDir(repo), 'runs', safeName(name))
export const ownerFile = (runDir: string): string => join(runDir, 'owner.lock')
export const logFile = (runDir: string, pane: string): string => join(runDir, 'logs', `${safeName(pane)}.log`)

/** Its time says which run is the latest, without opening any journal. */
export const startedFile = (runDir: string): string => join(runDir, 'started')

/** Newest first. */
function runDirs(repo: Repo): string[] {
  const root = join(repoDir(repo), 'runs')
  const startedAt = (dir: string): number => statSync(startedFile(dir), { throwIfNoEntry: false })?.mtimeMs ?? 0
  return (existsSync(root) ? readdirSync(root) : [])
    .map((name) => join(root, name))
    .filter((dir) => existsSync(journalFile(dir)))
    .sort((a, b) => startedAt(b) - startedAt(a))
}

export function findRunDir(repo: Repo, name: string | null): string {
  const dirs = runDirs(repo)
  const [latest] = dirs
  if (!latest)
    refuse('no-run', 'This repository has no run yet.', 'Write a refactor.md, then start one with `sheaf run`.')
  if (name === null) return latest
  const names = dirs.map((dir) => basename(dir)).join(', ')
  const dir = runDirOf(repo, name)
  return dirs.includes(dir) ? dir : refuse('no-run', `There is no run called "${name}".`, `The runs here: ${names}.`)
}

export function readRunAt(dir: string): StoredRun {
  // Asked first: an owner that has gone by now has also written its last state.
  const driven = isLocked(ownerFile(dir))
  const journal = openJournal(dir, 'read')
  try {
    const state = journal.read()
    const busy = driven && state.progress.suiteRunning !== null
    return { view: viewOf(state, { driven, busy, panes: new Map(), memoryBytes: null }), plan: state.plan, dir }
  } finally {
    journal.close()
  }
}

export function readRun(repo: Repo, name: string | null): StoredRun {
  return readRunAt(findRunDir(repo, name))
}

/** Newest first. One that cannot be read is left out here; reading it by name says why. */
export function listRuns(repo: Repo): StoredRun[] {
  return runDirs(repo).flatMap((dir) => {
    try {
      return readRunAt(dir)
    } catch {
      return []
    }
  })
}
