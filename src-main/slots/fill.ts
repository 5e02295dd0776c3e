import {
  copyFileSync,
  cpSync,
  existsSync,
  lstatSync,
  readFileSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { ECOSYSTEMS } from '../ecosystems/all'
import { type Repo, configValue } from '../git/repository'
import { configHomeOf } from '../system/paths'
import { type Slot, excludesFile, ignoreLine, ownIndex, slotGit, agentGit } from './slot'
import { fillSubmodules } from './submodules'

/** Installed dependencies and caches that track their inputs. Never part of a snapshot unless tracked. */
const DEPENDENCIES = ECOSYSTEMS.flatMap(({ folders }) => folders.installed)
const BY_PRODUCTS = ECOSYSTEMS.flatMap(({ folders }) => folders.byProducts)

const UNFINISHED = [
  'index.lock',
  'HEAD.lock',
  'rebase-merge',
  'rebase-apply',
  'sequencer',
  'MERGE_HEAD',
  'MERGE_MSG',
  'MERGE_MODE',
  'SQUASH_MSG',
  'CHERRY_PICK_HEAD',
  'REVERT_HEAD',
  'REBASE_HEAD',
  'BISECT_LOG',
  'BISECT_START',
  'config.worktree',
]

export interface SlotContents {
  /** Ignored files to bring from the user's checkout. */
  copy: readonly string[]
  /** The folders of the build tools, in which they may keep their caches. */
  projectRoots: readonly string[]
  userExcludes: string
}

/** The user's global ignore rules, which Sheaf's own excludes file would otherwise replace. */
export async function readUserExcludes(repo: Repo): Promise<string> {
  const path = (await configValue(repo, 'core.excludesFile', 'path')) ?? join(configHomeOf(repo.env), 'git/ignore')
  return existsSync(path) ? readFileSync(path, 'utf8') : ''
}

/** Some file systems flush a file that is written over, which takes far longer than reading it. */
function writeIfChanged(path: string, text: string): void {
  if (!existsSync(path) || readFileSync(path, 'utf8') !== text) writeFileSync(path, text)
}

function keptPatterns(slot: Slot, { copy, projectRoots }: SlotContents): string[] {
  const caches = ECOSYSTEMS.flatMap(({ cache }) =>
    cache
      ? projectRoots.map((dir) => join(dir, cache.folder)).filter((dir) => existsSync(join(slot.dir, dir, cache.sign)))
      : [],
  )
  return [...DEPENDENCIES, ...[...slot.products, ...(slot.built?.paths ?? []), ...copy, ...caches].map(ignoreLine)]
}

export function writeExcludes(slot: Slot, contents: SlotContents): void {
  const lines = [contents.userExcludes, ...BY_PRODUCTS, ...keptPatterns(slot, contents)]
  writeIfChanged(excludesFile(slot), `${lines.join('\n')}\n`)
}

function copyIgnoredFiles(slot: Slot, paths: readonly string[]): void {
  for (const path of paths) {
    const source = join(slot.repo.root, path)
    const target = join(slot.dir, path)
    const kind = statSync(source, { throwIfNoEntry: false })
    if (!kind || (kind.isDirectory() && existsSync(target))) continue
    rmSync(target, { force: true, recursive: true })
    // Contents rather than links, since a write through a link would reach the user's own file.
    cpSync(source, target, { recursive: true, dereference: true })
  }
}

/** Makes the slot's files exactly those of a commit, but for what is kept. */
export async function fillSlot(slot: Slot, commit: string, contents: SlotContents, signal: AbortSignal): Promise<void> {
  const used = slot.filledWith !== null
  slot.filledWith = null
  writeExcludes(slot, contents)
  rmSync(`${ownIndex(slot)}.lock`, { force: true })
  await slotGit(slot.repo, slot, ['read-tree', '--reset', '-u', commit], { signal })
  if (used) {
    const kept = keptPatterns(slot, contents).flatMap((pattern) => ['-e', pattern])
    await slotGit(slot.repo, slot, ['clean', '-ffdxq', ...kept])
  }
  await fillSubmodules(slot.repo, slot, commit)
  copyIgnoredFiles(slot, contents.copy)
  slot.filledWith = commit
}

/** With its time kept, because git trusts an index only for files that are older than it. */
export function copyIndex(slot: Slot, gitDir: string): void {
  const { atime, mtime } = statSync(ownIndex(slot))
  rmSync(join(gitDir, 'index'), { force: true })
  copyFileSync(ownIndex(slot), join(gitDir, 'index'))
  utimesSync(join(gitDir, 'index'), atime, mtime)
}

export function linkGitDir(slot: Slot, gitDir: string): void {
  const link = join(slot.dir, '.git')
  if (lstatSync(link, { throwIfNoEntry: false })?.isFile() === false) rmSync(link, { recursive: true })
  writeIfChanged(link, `gitdir: ${gitDir}\n`)
}

/** With refs in files, HEAD is one line of text, and writing it saves starting git several times a slice. */
export async function setHead(slot: Slot, head: { commit: string } | { branch: string }): Promise<void> {
  if (existsSync(join(slot.gitDir, 'reftable'))) {
    const args =
      'commit' in head
        ? ['update-ref', '--no-deref', 'HEAD', head.commit]
        : ['symbolic-ref', 'HEAD', `refs/heads/${head.branch}`]
    await agentGit(slot, args)
    return
  }
  const draft = join(slot.gitDir, 'HEAD.lock')
  writeFileSync(draft, 'commit' in head ? `${head.commit}\n` : `ref: refs/heads/${head.branch}\n`)
  renameSync(draft, join(slot.gitDir, 'HEAD'))
}

/** Detaches the slot's HEAD at a commit, and forgets any rebase or merge that was left half done. */
export async function detachHead(slot: Slot, commit: string): Promise<void> {
  const leftovers = readdirSync(slot.gitDir).filter((name) => UNFINISHED.includes(name))
  for (const name of leftovers) rmSync(join(slot.gitDir, name), { recursive: true, force: true })
  if (!slot.clone) linkGitDir(slot, slot.gitDir)
  await setHead(slot, { commit })
}
