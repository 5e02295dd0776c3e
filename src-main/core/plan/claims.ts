import { type PathTest, isInside, literalGlob, pathTest } from '../ownership'
import { type Reach, joinPath, mayOverlap, parentOf, reachOf } from './globs'

/** In a list of claims the last one that matches a path owns it, which is why no path can have two owners. */
export interface Claim<T> extends Reach {
  glob: string
  owner: T
}

export const claim = <T>(glob: string, owner: T): Claim<T> => ({ ...reachOf(glob), glob, owner })

/** Stands for a file that someone may add to a directory. */
export const newFileIn = (dir: string): string => joinPath(dir, '\u0001')

const covers = (outer: Reach, inner: Reach): boolean =>
  outer.kind === 'tree'
    ? isInside(outer.base, inner.base)
    : outer.kind === 'file' && inner.kind === 'file' && outer.base === inner.base

/** Looks up owners in time that does not grow with the number of packages. */
export function ownerLookup<T>(claims: readonly Claim<T>[]): (path: string) => T | undefined {
  const files = new Map<string, number>()
  const trees = new Map<string, number>()
  const patterns: { index: number; base: string; matches: PathTest }[] = []
  claims.forEach(({ kind, base, glob }, index) => {
    if (kind === 'pattern') patterns.unshift({ index, base, matches: pathTest([glob]) })
    else (kind === 'file' ? files : trees).set(base, index)
  })
  const known = new Map<string, number>()
  const lastTreeOver = (dir: string): number => {
    const index = known.get(dir) ?? Math.max(trees.get(dir) ?? -1, dir === '.' ? -1 : lastTreeOver(parentOf(dir)))
    known.set(dir, index)
    return index
  }
  return (path) => {
    // `dir/**` also matches `dir` itself, which is how a submodule is listed.
    const plain = Math.max(files.get(path) ?? -1, trees.get(path) ?? -1, lastTreeOver(parentOf(path)))
    const pattern = patterns.find(({ index, base, matches }) => index > plain && isInside(base, path) && matches(path))
    return claims[pattern?.index ?? plain]?.owner
  }
}

/** The claims after `owner` has taken these globs. What its `!` globs leave out stays with whoever had it. */
export function take<T>(claims: readonly Claim<T>[], owner: T, globs: readonly string[], files: readonly string[]) {
  const wanted = globs.filter((glob) => !glob.startsWith('!'))
  const holes = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1))
  const result = [...claims, ...wanted.map((glob) => claim(glob, owner))]
  if (holes.length === 0) return result
  const before = ownerLookup(claims)
  const isWanted = pathTest(wanted)
  for (const hole of holes.map((glob) => claim(glob, before(newFileIn(reachOf(glob).base))))) {
    if (hole.kind !== 'tree' || hole.owner === undefined || !isWanted(newFileIn(hole.base))) continue
    result.push({ ...hole, owner: hole.owner }, ...claims.filter((earlier) => covers(hole, earlier)))
  }
  const after = ownerLookup([...result])
  const isHole = pathTest(holes)
  for (const file of files) {
    const previous = before(file)
    if (previous !== undefined && after(file) !== previous && isHole(file))
      result.push(claim(literalGlob(file), previous))
  }
  return result
}

/** Drops the globs that change nothing. Each claim's `owner` says whether it gives paths or takes them away. */
function simplify(claims: Iterable<Claim<boolean>>): string[] {
  let kept: Claim<boolean>[] = []
  for (const next of claims) {
    const decider = kept.findLast((earlier) =>
      earlier.owner === next.owner ? covers(earlier, next) : mayOverlap(earlier, next),
    )
    if ((decider?.owner ?? false) === next.owner) continue
    if (next.kind === 'tree') kept = kept.filter((earlier) => !covers(next, earlier))
    if (next.owner || kept.some((earlier) => earlier.owner && mayOverlap(earlier, next))) kept.push(next)
  }
  return kept.map(({ glob, owner }) => (owner ? glob : `!${glob}`))
}

/** Globs for exactly the paths that these owners have. */
export function globsOf<T>(claims: readonly Claim<T>[], owners: readonly T[]): string[] {
  const owning = new Set(owners)
  const own: Claim<T>[] = []
  const relevant = claims.filter((next) =>
    owning.has(next.owner) ? own.push(next) : own.some((earlier) => mayOverlap(earlier, next)),
  )
  return simplify(relevant.map((next) => ({ ...next, owner: owning.has(next.owner) })))
}

export function without(paths: readonly string[], taken: readonly string[]): string[] {
  const all = [...paths, ...taken.map((glob) => `!${glob}`)]
  return simplify(all.map((glob) => claim(glob.replace(/^!/, ''), !glob.startsWith('!'))))
}
