import { createHash } from 'node:crypto'
import { existsSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { CheckResult } from '../contract/checks'
import type { Plan } from '../contract/plan'
import { deleteLater } from '../system/copy'
import { freeBytes, namesIn } from '../system/files'
import type { Env } from '../system/paths'
import { inTurn, queueOf } from '../system/queue'
import { recentAnswers } from '../system/recent'
import { isBuiltFor } from './built'
import { type SlotSite, createSlot, removeSlot } from './create'
import { type SlotContents, fillSlot, readUserExcludes } from './fill'
import { install, manifestsKey } from './install'
import type { Slot, SlotRecord } from './slot'
import { applyTemplate, readTemplate, saveTemplate } from './template'

const KEYS_REMEMBERED = 200
/** Room for the new slot, and for what builds and tests write. */
const SPARE_SLOTS = 2
const LARGE_BYTES = 50e6

/** Installs and builds that are kept for as long as the run has work to do. */
export const cachesOf = (runDir: string): string => join(runDir, 'private', 'caches')

export function dropCaches(env: Env, runDir: string): void {
  const dir = cachesOf(runDir)
  const isLarge = namesIn(dir).some((name) => (readTemplate(join(dir, name))?.bytes ?? 0) > LARGE_BYTES)
  if (!isLarge || !deleteLater(env, dir)) rmSync(dir, { recursive: true, force: true })
}

export interface Preparation {
  commit: string
  signal: AbortSignal
  /** Runs the plan's set-up in the slot, and gives the step that failed. */
  runSetup(): Promise<CheckResult | null>
}

/** Makes a run's slots, puts commits in them, and removes them. Who may use which is up to the pools. */
export interface SlotSupply {
  make(clone: boolean, preferred?: number): Promise<Slot>
  discard(slot: Slot): Promise<void>
  all(): Slot[]
  /** Whether the disk can take one more slot. */
  hasRoom(): boolean
  /** Writes down who holds the slot, for recovery. */
  record(slot: Slot): void
  /** Names a commit's dependencies: a slot that has installed them needs no set-up. */
  installKey(commit: string): Promise<string | null>
  /** Gives the slot a commit's files, and installs nothing. */
  fill(slot: Slot, commit: string, signal: AbortSignal): Promise<void>
  /** Gives it the files and their dependencies, or the check that failed. */
  prepare(slot: Slot, preparation: Preparation): Promise<CheckResult | null>
}

/** What an earlier set-up made, such as a lockfile that is not tracked, must not steer the next. */
function forgetSetup(slot: Slot): void {
  slot.installed = null
  slot.products = []
  slot.built = null
}

export async function openSlotSupply(
  site: Omit<SlotSite, 'base' | 'record'> & { note(number: number, record: SlotRecord | null): void },
  plan: () => Plan,
): Promise<SlotSupply> {
  const { repo, note } = site
  const { settings, base, lockfiles } = plan()
  const contents: SlotContents = {
    copy: settings.copy,
    projectRoots: [...new Set(['.', ...lockfiles.map(({ path }) => dirname(path))])],
    userExcludes: await readUserExcludes(repo),
  }
  const installs = queueOf(settings.checkers)
  /** Null for a number that is taken by something else. */
  const slots = new Map<number, Slot | null>()
  const keys = recentAnswers<string>(KEYS_REMEMBERED)
  const firstSetup = JSON.stringify(plan().setup)
  const templating = queueOf(1)
  const recipe = createHash('sha256')
    .update(JSON.stringify([base, plan().setup, settings.copy, repo.env.PATH]))
    .digest('hex')
  const templateDir = join(cachesOf(site.runDir), `install-${recipe.slice(0, 12)}`)
  const preparing = new Set<Slot>()
  let buildsFromSources = false

  function record({ number, dir, privateDir, gitDir, holders, looked }: SlotRecord): void {
    note(number, { number, dir, privateDir, gitDir, holders, looked })
  }

  async function installKey(commit: string): Promise<string | null> {
    if (plan().setup.length === 0) return null
    const key = await keys(commit, () => manifestsKey(repo, base, commit))
    // Neither the template nor any slot has been set up by a command that was changed since.
    return JSON.stringify(plan().setup) === firstSetup ? key : `${key} ${JSON.stringify(plan().setup)}`
  }

  async function setUp(
    slot: Slot,
    commit: string,
    key: string,
    { signal, runSetup }: Preparation,
  ): Promise<CheckResult | null> {
    const failed = await inTurn(installs, () => install(slot, { plan: plan(), commit, contents, runSetup }), signal)
    if (!failed) slot.installed = key
    return failed
  }

  /** Gives a slot the base's install. The first slot in which nothing has run makes it, and the others wait for that. */
  async function fromTemplate(slot: Slot, preparation: Preparation): Promise<CheckResult | null> {
    const { signal } = preparation
    const isUntouched = slot.filledWith === null
    const failed = await inTurn(
      templating,
      async () => {
        if (readTemplate(templateDir) || buildsFromSources || !isUntouched) return null
        await fillSlot(slot, base, contents, signal)
        const failure = await setUp(slot, base, '', preparation)
        buildsFromSources = slot.setupBuilds
        if (buildsFromSources && preparation.commit !== base) forgetSetup(slot)
        if (!failure && !buildsFromSources) await saveTemplate(slot, templateDir, settings.copy, signal)
        return failure
      },
      signal,
    )
    const template = readTemplate(templateDir)
    if (failed || !template || slot.installed === '') return failed
    await fillSlot(slot, base, contents, signal)
    await inTurn(installs, () => applyTemplate(slot, templateDir, template, signal), signal)
    slot.installed = ''
    return null
  }

  const slotBytes = (): number => Math.max(plan().slotBytes, readTemplate(templateDir)?.bytes ?? 0)

  return {
    hasRoom() {
      const unfilled = [...slots.values()].filter((slot) => !slot?.filledWith || preparing.has(slot)).length
      return freeBytes(site.runDir) > (unfilled + SPARE_SLOTS) * slotBytes()
    },
    record,
    installKey,
    all: () => [...slots.values()].filter((slot) => slot !== null),
    fill(slot, commit, signal) {
      slot.built = null
      return fillSlot(slot, commit, contents, signal)
    },
    async make(clone, preferred = 1) {
      for (let number = preferred; ; number++) {
        if (slots.has(number)) continue
        slots.set(number, null)
        const slot = await createSlot({ ...site, base, record }, number, clone)
        slots.set(number, slot)
        if (slot) return slot
      }
    },
    async discard(slot) {
      const isLarge = (slot.products.length > 0 && slotBytes() > LARGE_BYTES) || existsSync(join(slot.dir, 'target'))
      if (isLarge) deleteLater(repo.env, slot.dir)
      await removeSlot(slot)
      note(slot.number, null)
      slots.delete(slot.number)
    },
    async prepare(slot, preparation) {
      const { commit, signal } = preparation
      const key = await installKey(commit)
      if (!(await isBuiltFor(slot, commit))) slot.built = null
      const stale = key !== null && (slot.installed !== key || (slot.setupBuilds && !slot.built))
      if (stale) forgetSetup(slot)
      preparing.add(slot)
      try {
        const failed = stale && key === '' && !buildsFromSources ? await fromTemplate(slot, preparation) : null
        if (failed || (stale && slot.setupBuilds && slot.installed === key)) return failed
        await fillSlot(slot, commit, contents, signal)
        return !stale || slot.installed === key ? null : await setUp(slot, commit, key, preparation)
      } finally {
        preparing.delete(slot)
      }
    },
  }
}
