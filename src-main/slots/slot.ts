import { join } from 'node:path'
import type { Repo } from '../git/repository'
import { type GitOptions, type GitResult, runGit } from '../git/runner'

/** Whose work a slot holds, and the tree that Sheaf last saw of it. */
export interface Holder {
  slice: string
  candidate: number
  start: string
  tree: string
  /** When it moved in. What was there before is not its work. */
  since: number
}

/** What the journal keeps about a slot. It is written before the slot is made, and is all that clean-up trusts. */
export interface SlotRecord {
  number: number
  dir: string
  /** Sheaf's own files for the slot. */
  privateDir: string
  /** A worktree's folder in the user's git directory, or a clone's own `.git`. */
  gitDir: string
  holders: Holder[]
  /** In a shared checkout, the tree whose every change has been credited to somebody. */
  looked?: string
}

export interface Slot extends SlotRecord {
  repo: Repo
  clone: boolean
  /** The pattern for a git directory of its own. */
  gitTemplate: string
  /** The commit whose files were last put in it. */
  filledWith: string | null
  /** Names the manifests that set-up last ran on. */
  installed: string | null
  /** What set-up made: paths that cleaning keeps and snapshots leave out. */
  products: string[]
  /** Set-up also built something from the sources, which goes stale with the next tree. */
  setupBuilds: boolean
  /** That output, which cleaning keeps for as long as the slot holds this tree. */
  built: { tree: string; paths: string[] } | null
  /** Commit hooks that set-up tried to install. */
  setupHooks: string | null
  /** Tracked files as set-up leaves them. An agent that installs again has not changed those. */
  rewritten: { path: string; id: string }[]
}

export const ownIndex = (slot: SlotRecord): string => join(slot.privateDir, 'index')
export const throwawayGit = (slot: SlotRecord): string => join(slot.privateDir, 'throwaway')
export const excludesFile = (slot: SlotRecord): string => join(slot.privateDir, 'excludes')

const WHOLE_TREE = [
  'core.sparseCheckout=false',
  'index.sparse=false',
  'core.splitIndex=false',
  'core.untrackedCache=false',
  'core.ignoreStat=false',
  'core.safecrlf=false',
  'submodule.recurse=false',
]

/**
 * Git on the slot's files through an index of Sheaf's own. Whatever an agent does to the slot's
 * HEAD, index or `.git` therefore changes nothing about what Sheaf sees.
 */
export function slotGit(repo: Repo, slot: SlotRecord, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const env = { GIT_DIR: repo.commonDir, GIT_WORK_TREE: slot.dir, GIT_INDEX_FILE: ownIndex(slot), ...options.env }
  const config = [...WHOLE_TREE, `core.excludesFile=${excludesFile(slot)}`, ...(options.config ?? [])]
  return runGit({ cwd: slot.dir, env: repo.env }, args, { ...options, env, config })
}

/** Git on the slot as its agent sees it. */
export function agentGit(slot: Slot, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const env = { GIT_DIR: slot.gitDir, GIT_WORK_TREE: slot.dir }
  return runGit({ cwd: slot.dir, env: slot.repo.env }, args, { ...options, env, config: WHOLE_TREE })
}

/** An ignore pattern for this path alone. */
export const ignoreLine = (path: string): string => `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/[\n\r]/g, '?')}`

export const fieldsOf = ({ stdout }: GitResult): string[] => stdout.toString().split('\0').slice(0, -1)
