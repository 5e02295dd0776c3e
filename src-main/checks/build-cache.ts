import { createHash } from 'node:crypto'
import { existsSync, mkdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { CheckResult } from '../contract/checks'
import type { Plan } from '../contract/plan'
import { type Step, isTyped, lineOf } from '../contract/steps'
import { isInside } from '../core/ownership'
import { packageOf, withDependencies } from '../core/run/targets'
import { ECOSYSTEMS } from '../ecosystems/all'
import { gitFields } from '../git/runner'
import { type Slot, excludesFile, fieldsOf, slotGit } from '../slots/slot'
import { copyPaths } from '../system/copy'
import { readRecord, statsOf, writeRecord } from '../system/files'
import { runProgram } from '../system/program'
import { recentAnswers } from '../system/recent'

interface Entry {
  result: CheckResult
  outputs: string[]
}

/** Runs a build, unless its output for the same inputs is kept. Only checkers write what is kept. */
export type BuildCache = (
  slot: Slot,
  step: Step,
  commit: string,
  build: () => Promise<CheckResult>,
) => Promise<CheckResult>

/** A generator such as Prisma's writes among the installed packages, where its output cannot be told from theirs. */
async function wroteIntoInstall(slot: Slot, stamp: string): Promise<boolean> {
  const installed = slot.products.filter((path) => path.endsWith('node_modules') && existsSync(join(slot.dir, path)))
  if (installed.length === 0) return false
  const words = [
    'find',
    ...installed.map((path) => `./${path}`),
    '-mindepth',
    '1',
    '-maxdepth',
    '5',
    '(',
    '-name',
    '.cache',
    '-o',
    '-name',
    '.vite*',
    '-o',
    '-name',
    '.tmp',
    ')',
    '-prune',
    '-o',
    '-type',
    'f',
    '-newer',
    stamp,
    '-print',
    '-quit',
  ]
  return (
    (await runProgram({ words, cwd: slot.dir, env: { PATH: '/usr/bin:/bin' }, timeoutMs: 60_000 })).stdout.length > 0
  )
}

export function createBuildCache(root: string, plan: () => Plan, toolchain: string): BuildCache {
  const differences = recentAnswers<string[]>(100)
  const building = new Map<string, Promise<unknown>>()

  /** Its package and all that it depends on, whatever lies outside every package, the command and the tools. */
  async function keyOf({ repo }: Slot, step: Step, commit: string): Promise<string> {
    const { base, packages } = plan()
    const listed = differences(`${base} ${commit}`, () =>
      gitFields(repo, ['diff-tree', '-r', '-z', '--no-renames', base, commit]),
    )
    const homes =
      step.dir !== '.' && packages.some(({ dir }) => dir === step.dir) ? withDependencies(plan(), [step.dir]) : ['.']
    const isInput = (path: string): boolean =>
      packageOf(plan(), path) === '.' || homes.some((dir) => isInside(dir, path))
    const inputs = (await listed).flatMap((path, at, fields) =>
      at % 2 === 1 && isInput(path) ? [fields[at - 1], path] : [],
    )
    return createHash('sha256')
      .update(JSON.stringify([base, lineOf(step), toolchain, inputs]))
      .digest('hex')
      .slice(0, 24)
  }

  async function buildAndKeep(slot: Slot, dir: string, build: () => Promise<CheckResult>): Promise<CheckResult> {
    const stamp = join(slot.privateDir, 'build-began')
    const untracked = async () =>
      fieldsOf(await slotGit(slot.repo, slot, ['ls-files', '-o', '-z', `--exclude-from=${excludesFile(slot)}`]))
    const standing = new Map((await untracked()).map((path) => [path, statsOf(join(slot.dir, path))?.ctimeMs]))
    writeRecord(stamp, {})
    const result = await build()
    const isPure =
      result.status === 'passed' &&
      (await slotGit(slot.repo, slot, ['diff', '--quiet', '--no-ext-diff', '--ignore-submodules'], { expect: [1] }))
        .code === 0
    if (!isPure || (await wroteIntoInstall(slot, stamp))) return result
    const outputs = (await untracked()).filter((path) => statsOf(join(slot.dir, path))?.ctimeMs !== standing.get(path))
    rmSync(dir, { recursive: true, force: true })
    mkdirSync(dir, { recursive: true })
    await copyPaths(slot.dir, join(dir, 'files'), outputs)
    writeRecord(join(dir, 'entry.json'), { result, outputs } satisfies Entry)
    return result
  }

  return async (slot, step, commit, build) => {
    // Nothing is known of a typed command's inputs, and the other build tools keep a cache of their own.
    if (isTyped(step) || !ECOSYSTEMS.some(({ name, keepsBuilds }) => name === step.ecosystem && keepsBuilds?.(step)))
      return build()
    const dir = join(root, await keyOf(slot, step, commit))
    while (building.has(dir)) await Promise.allSettled([building.get(dir)])
    const entry = readRecord<Entry>(join(dir, 'entry.json'))
    if (entry) {
      await copyPaths(join(dir, 'files'), slot.dir, entry.outputs)
      return { ...entry.result, durationMs: 0, summary: 'Built earlier from the same inputs' }
    }
    const built = buildAndKeep(slot, dir, build).finally(() => building.delete(dir))
    building.set(dir, built)
    return built
  }
}
