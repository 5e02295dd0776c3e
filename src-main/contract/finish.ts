import type { ChangeSize } from './checks'
import type { PullRequest } from './run'

export const MERGE_METHODS = ['ff', 'merge', 'squash'] as const
export type MergeMethod = (typeof MERGE_METHODS)[number]

export interface ListedCommit {
  id: string
  subject: string
}

export interface MergePreview {
  /** The branch that is checked out. */
  into: string
  /** The integration branch's tip: what is being approved. */
  tip: string
  /** Oldest first. */
  commits: ListedCommit[]
  size: ChangeSize
  /** `into` has commits that the run lacks, so the run is put on top of it and checked again first. */
  moved: boolean
  alreadyMerged: boolean
  warnings: string[]
}

export interface MergeResult {
  into: string
  how: MergeMethod
  /** Where `into` now stands. */
  commit: string
  rechecked: boolean
  alreadyMerged: boolean
}

export interface PublishOptions {
  perSlice: boolean
  /** Also publish the slices that need a person, as drafts marked WIP. */
  drafts: boolean
  remote?: string
  base?: string
}

export interface PublishedBranch {
  /** Null for the integration branch. */
  slice: string | null
  branch: string
  commit: string
  /** The branch that its pull request targets. */
  base: string
  title: string
  draft: boolean
  /** What it adds to `base`, oldest first. */
  commits: ListedCommit[]
  /** `replace` overwrites what Sheaf pushed before; `merged` was merged as it is, and is left alone. */
  push: 'new' | 'update' | 'replace' | 'unchanged' | 'merged'
  pullRequest: PullRequest | null
  /** Where to open a pull request by hand. */
  compareUrl: string | null
}

export interface PublishPreview {
  /** Stands for exactly these pushes. Publishing refuses once it no longer does. */
  id: string
  /** Null when the repository has none: the branches are local, and nothing is pushed. */
  remote: { name: string; url: string } | null
  /** Whether `gh` can open pull requests there. */
  gh: boolean
  /** Each after the one that it is stacked on. */
  branches: PublishedBranch[]
  warnings: string[]
}

export interface CleanPreview {
  run: string
  /** Disk use of the run's slots, and of its journal and logs. */
  bytes: { slots: number; state: number }
  /** How much of that would be freed. */
  freed: number
  /** The journal, logs and saved attempts go too, and the run is no longer listed. */
  forgets: boolean
  /** Branches to delete. */
  branches: string[]
  kept: { name: string; why: string }[]
  /** Unmerged work that would be deleted. Empty unless that was asked for. */
  lost: string[]
}
