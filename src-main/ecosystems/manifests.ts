import type { Formatter, Lockfile, Warning } from '../contract/plan'
import { messageOf } from '../contract/problem'
import { type Command, lineOf } from '../contract/steps'
import { parentOf } from '../core/plan/globs'
import type { DetectedKind, Package } from '../core/plan/types'
import { type Tree, isAside } from './tree'

export interface FoundPackage
  extends
    Pick<Package, 'name' | 'dir' | 'edges'>,
    Partial<Pick<Package, 'testsUnseen' | 'outsideTests'>>,
    Record<DetectedKind, Command[]> {
  futureVerify?: Command[]
}

/** One project that a build tool knows. */
export interface Project {
  packages?: FoundPackage[]
  setup?: Command[]
  suite?: Command[]
  /** Builds everything that the suite needs. */
  suiteBuild?: Command[]
  /** Runs the tests that lie outside every package. */
  rootVerify?: Command[]
  /** The root's own type check and lint. */
  wide?: Command[]
  format?: Formatter[]
  lockfiles?: Lockfile[]
}

/** A command in a folder, or none. */
export const runIn = (dir: string, command: string | null | undefined): Command[] => (command ? [{ dir, command }] : [])

/** These commands, as known to run no test that `whole` does not. */
export const partsOf = ([whole]: readonly Command[], commands: readonly Command[]): Command[] =>
  commands.map((command) => (whole ? { ...command, partOf: lineOf(whole) } : command))

export type Table = Record<string, unknown>

// Manifests are other people's files, so a field of the wrong type reads as absent.
export const table = (value: unknown, ...keys: string[]): Table => {
  const own = typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Table) : {}
  const [key, ...rest] = keys
  return key === undefined ? own : table(own[key], ...rest)
}
export const text = (value: unknown): string | undefined => (typeof value === 'string' && value ? value : undefined)
export const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : value === undefined ? [] : [value])
export const texts = (value: unknown): string[] => list(value).flatMap((item) => text(item) ?? [])

export function unreadable(what: string, error: string): Warning {
  const why = error.split('\n')[0]?.slice(0, 120)
  const message = `${what} cannot be read (${why}), so what it declares is missing from the plan.`
  return { code: 'bad-manifest', message }
}

/** Every manifest of this name, by directory. A broken one is read as empty, so that its package keeps its place. */
export async function readManifests(tree: Tree, name: string, parse: (source: string) => unknown, warnings: Warning[]) {
  const manifests = new Map<string, Table>()
  for (const [path, source] of await tree.read(tree.named(name))) {
    const dir = parentOf(path)
    try {
      manifests.set(dir, table(parse(source)))
    } catch (error) {
      manifests.set(dir, {})
      if (!isAside(dir)) warnings.push(unreadable(path, messageOf(error)))
    }
  }
  return manifests
}
