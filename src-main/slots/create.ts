import { lstatSync, mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { messageOf, toProblem } from '../contract/problem'
import type { Repo } from '../git/repository'
import { runGit } from '../git/runner'
import { runProgram } from '../system/program'
import { makeSlotsFolder, slotsFolder } from './folder'
import { copyGitTemplate, shareKeys } from './git-dir'
import type { Slot, SlotRecord } from './slot'

const REMOVAL_MS = 30 * 60_000

/**
 * By deleting its folders, which unlike `git worktree remove` also works on one that is half made.
 * `rm` does that for a fraction of Node's cost, and off the thread that serves the terminals.
 */
export async function removeSlot(record: SlotRecord): Promise<void> {
  const folders = [record.gitDir, record.dir, record.privateDir].filter(isTaken)
  const run = (...words: string[]) => runProgram({ words: [...words, ...folders], env: {}, timeoutMs: REMOVAL_MS })
  if ((await run('/bin/rm', '-rf')).code === 0) return
  // Some tools make their folders read-only.
  await run('/bin/chmod', '-R', 'u+rwX')
  const { code, stderr } = await run('/bin/rm', '-rf')
  if (code !== 0) throw new Error(`${record.dir} could not be removed: ${stderr}`)
}

export interface SlotSite {
  repo: Repo
  runId: string
  runDir: string
  base: string
  gitTemplate: string
  record(record: SlotRecord): void
  /** Runs one change to the repository's worktrees at a time, across processes. */
  exclusively<T>(work: () => Promise<T>): Promise<T>
  notice(message: string): void
}

const isTaken = (path: string): boolean => {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined
  } catch {
    return false
  }
}

export function slotPlaces(repo: Repo, runDir: string, name: string, clone: boolean) {
  const dir = join(slotsFolder(runDir), name)
  const privateDir = join(runDir, 'private', `slot-${name.split('-').at(-1)}`)
  return { dir, privateDir, gitDir: clone ? join(dir, '.git') : join(repo.commonDir, 'worktrees', name) }
}

/** An empty slot, or null when something that Sheaf did not make is in its place. */
export async function createSlot(site: SlotSite, number: number, asClone: boolean): Promise<Slot | null> {
  const { repo } = site
  // A reftable holds all refs in the same files, so no sandbox could let a worktree write only its own branch.
  const clone = asClone || isTaken(join(repo.commonDir, 'reftable'))
  makeSlotsFolder(repo.env, site.runDir)
  const name = `sheaf-${site.runId.slice(0, 8)}-${number}`
  const { dir, privateDir, gitDir: adminDir } = slotPlaces(repo, site.runDir, name, false)
  if (isTaken(dir) || isTaken(adminDir)) return null
  const record = { number, ...slotPlaces(repo, site.runDir, name, clone), holders: [] }
  site.record(record)
  mkdirSync(privateDir, { recursive: true, mode: 0o700 })
  const fresh = {
    gitTemplate: site.gitTemplate,
    filledWith: null,
    installed: null,
    products: [],
    setupBuilds: false,
    built: null,
    setupHooks: null,
    rewritten: [],
  }
  if (clone) {
    copyGitTemplate(site.gitTemplate, record.gitDir)
    return { ...record, ...fresh, repo, clone }
  }
  try {
    await site.exclusively(() => runGit(repo, ['worktree', 'add', '-q', '--no-checkout', '--detach', dir, site.base]))
    shareKeys(repo, adminDir)
    return { ...record, ...fresh, repo, clone }
  } catch (error) {
    if (toProblem(error).code === 'disk-full') throw error
    for (const made of [dir, adminDir].filter(isTaken)) rmSync(made, { recursive: true, force: true })
    if (toProblem(error).code === 'git-interrupted') throw error
    site.notice(`A worktree could not be made, so a clone is used. ${messageOf(error).replace(/^.*? failed: /s, '')}`)
    return createSlot(site, number, true)
  }
}
