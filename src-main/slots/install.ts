import {
  appendFileSync,
  existsSync,
  lstatSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { basename, dirname, join, relative } from 'node:path'
import type { CheckResult } from '../contract/checks'
import type { Plan } from '../contract/plan'
import { isTyped, ofKind } from '../contract/steps'
import { isInside } from '../core/ownership'
import { ownCheck } from '../core/run/judge'
import { isLockfile, isManifest } from '../ecosystems/file-kinds'
import { configText } from '../git/config'
import type { Repo } from '../git/repository'
import { gitFields, gitText } from '../git/runner'
import { namesIn } from '../system/files'
import { noteBuilt } from './built'
import { type SlotContents, copyIndex, linkGitDir, writeExcludes } from './fill'
import { copyGitTemplate } from './git-dir'
import { type Slot, excludesFile, fieldsOf, slotGit, throwawayGit } from './slot'
import { adoptClonedSubmodules, leaveFilledSubmodules } from './submodules'

const BUILD_OUTPUT = /(^|\/)(dist|build|lib|out|esm|cjs|\.next|[^/]*\.tsbuildinfo)$/
const GENERATED = /(^|\/)_*(gen|generated)_*$/
const CODE = /\.([cm]?[jt]sx?|py|go|rs|java|css|wasm|so|node)$/
const INSTALLED = /^(\.|_$|target$|__pycache__$)|dep|vendor|module|env|cache|tool|third|egg-info|install/i
const PATCH = /(^|\/)patches\/.*\.patch$/
export const COMMIT_HOOKS = ['pre-commit', 'prepare-commit-msg', 'commit-msg', 'post-commit']

export const hasCommitHooks = (dir: string): boolean =>
  existsSync(dir) && readdirSync(dir).some((name) => COMMIT_HOOKS.includes(name))

/** The same for two commits whose dependencies are the same. */
export async function manifestsKey(repo: Repo, base: string, commit: string): Promise<string> {
  if (commit === base) return ''
  const fields = await gitFields(repo, ['diff-tree', '-r', '-z', '--no-renames', base, commit])
  const matters = (path: string): boolean => isManifest(path) || isLockfile(path) || PATCH.test(path)
  return fields.flatMap((path, at) => (at % 2 === 1 && matters(path) ? [fields[at - 1], path] : [])).join('\0')
}

/**
 * Set-up scripts install git hooks and write git's config. While `work` runs, the slot's `.git` leads to
 * a throwaway directory, so none of that reaches the user's repository.
 */
export async function withThrowawayGit<T>(slot: Slot, commit: string, work: () => Promise<T>): Promise<T> {
  const gitDir = throwawayGit(slot)
  const aside = join(slot.privateDir, 'clone-git')
  copyGitTemplate(slot.gitTemplate, gitDir)
  writeFileSync(join(gitDir, 'HEAD'), `${commit}\n`)
  copyIndex(slot, gitDir)
  appendFileSync(join(gitDir, 'config'), configText(await leaveFilledSubmodules(slot, commit)))
  if (slot.clone) renameSync(slot.gitDir, aside)
  linkGitDir(slot, gitDir)
  try {
    return await work()
  } finally {
    if (slot.clone) {
      rmSync(slot.gitDir, { recursive: true, force: true })
      renameSync(aside, slot.gitDir)
    } else linkGitDir(slot, slot.gitDir)
    const args = ['config', '--file', join(gitDir, 'config'), '--get', 'core.hooksPath']
    const configured = await gitText(slot.repo, args, { expect: [1] })
    slot.setupHooks = configured || (hasCommitHooks(join(gitDir, 'hooks')) ? join(gitDir, 'hooks') : null)
  }
}

/** A link that leads to another checkout would have the tests run somebody else's code. */
function strayLink(slot: Slot, plan: Plan): string | undefined {
  const names = new Map(plan.packages.map(({ dir, name }) => [dir, name]))
  const links = plan.packages.flatMap(({ dir, name, dependsOn }) => [
    join('node_modules', name),
    ...dependsOn.map((other) => join(dir, 'node_modules', names.get(other) ?? '')),
  ])
  const root = realpathSync(slot.dir)
  return links.find(
    (link) => existsSync(join(root, link)) && relative(root, realpathSync(join(root, link))).startsWith('../'),
  )
}

/** pnpm can install a copy of a workspace package, which would stay as it was while the package changed. */
function linkInjected(slot: Slot, plan: Plan): void {
  const store = join(slot.dir, 'node_modules/.pnpm')
  for (const entry of namesIn(store).filter((name) => name.includes('file+'))) {
    for (const { dir, name } of plan.packages) {
      const copy = join(store, entry, 'node_modules', name)
      if (!lstatSync(copy, { throwIfNoEntry: false })?.isDirectory()) continue
      rmSync(copy, { recursive: true })
      symlinkSync(relative(dirname(copy), join(slot.dir, dir)), copy)
    }
  }
}

/** A lockfile is not among them, since an agent that changes one means to. */
async function rewrittenBySetup(slot: Slot): Promise<Slot['rewritten']> {
  const args = ['diff', '--name-only', '-z', '--no-ext-diff', '--ignore-submodules', '--diff-filter=M']
  const paths = fieldsOf(await slotGit(slot.repo, slot, args)).filter(
    (path) => !isLockfile(path) && !path.includes('\n'),
  )
  if (paths.length === 0) return []
  const ids = (
    await slotGit(slot.repo, slot, ['hash-object', '--stdin-paths'], { input: `${paths.join('\n')}\n` })
  ).stdout
    .toString()
    .split('\n')
  return paths.map((path, at) => ({ path, id: ids[at] ?? '' }))
}

/** Whether set-up may have made this from the sources, so that it would be stale under any other tree. */
function mayBeBuilt(slot: Slot, path: string, plan: Plan): boolean {
  if (BUILD_OUTPUT.test(path) || GENERATED.test(path)) return true
  if (INSTALLED.test(basename(path))) return false
  return (
    CODE.test(path) ||
    (plan.setup.some(isTyped) && lstatSync(join(slot.dir, path), { throwIfNoEntry: false })?.isDirectory() === true)
  )
}

const notKept = (slot: Slot): string => `--exclude-from=${excludesFile(slot)}`

async function untracked(slot: Slot, args: string[]): Promise<string[]> {
  const listing = await slotGit(slot.repo, slot, ['ls-files', '-o', '-z', ...args])
  return fieldsOf(listing).map((path) => path.replace(/\/$/, ''))
}

/**
 * A folder may have been standing only for a copied file, or for an earlier tree's node_modules. Taking it whole
 * for set-up's would leave an agent's new files there out of every snapshot.
 */
async function madeBySetup(slot: Slot, standing: string[]): Promise<string[]> {
  const made = (await untracked(slot, ['--directory'])).filter((path) => !standing.includes(path))
  if (standing.length === 0) return made
  const within = await untracked(slot, [notKept(slot)])
  return [...made, ...within.filter((path) => standing.some((folder) => isInside(folder, path)))]
}

/** Runs set-up in a slot that was just filled, and learns what it made. Gives the check that failed, if one did. */
export async function install(
  slot: Slot,
  job: { plan: Plan; commit: string; contents: SlotContents; runSetup(): Promise<CheckResult | null> },
): Promise<CheckResult | null> {
  const standing = await untracked(slot, ['--directory', notKept(slot)])
  const failed = await withThrowawayGit(slot, job.commit, job.runSetup)
  const cloned = await adoptClonedSubmodules(slot, job.commit)
  const made = await madeBySetup(slot, standing)
  const own = made.filter((path) => !job.contents.copy.some((copied) => isInside(path, copied)))
  const built = own.filter((path) => mayBeBuilt(slot, path, job.plan))
  // The slices' builds make such output anew for each tree. Anything else, only set-up knows how to make.
  const rebuilt =
    !job.plan.setup.some(isTyped) &&
    job.plan.slices.some(({ steps }) => ofKind(steps, 'build').length > 0) &&
    built.every((path) => BUILD_OUTPUT.test(path))
  if (rebuilt) for (const path of built) rmSync(join(slot.dir, path), { recursive: true, force: true })
  slot.setupBuilds = built.length > 0 && !rebuilt
  if (slot.setupBuilds && !failed) await noteBuilt(slot, job.commit, built)
  slot.products = [...made.filter((path) => !built.includes(path)), ...cloned]
  slot.rewritten = await rewrittenBySetup(slot)
  writeExcludes({ ...slot, products: made }, job.contents)
  // What set-up changed in tracked files, such as a lockfile, is nobody's work.
  await slotGit(slot.repo, slot, ['read-tree', '--reset', '-u', job.commit])
  if (failed) return failed
  linkInjected(slot, job.plan)
  const stray = strayLink(slot, job.plan)
  if (!stray) return null
  return ownCheck('setup', 'failed', `After set-up, ${stray} leads outside the slot, so tests would not see its code`)
}
