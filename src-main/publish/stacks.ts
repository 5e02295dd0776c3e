export interface Stackable {
  id: string
  /** Every slice that it comes after, however far back. */
  needs: readonly string[]
  paths: readonly string[]
}

/**
 * The slice that each is stacked on, or null. A pull request has one base, so a slice that needs two unrelated ones
 * puts the later of those on the earlier. Slices that change the same file are stacked too, so no branch conflicts.
 * `slices` are in the order in which they landed.
 */
export function stackParents(slices: readonly Stackable[]): Map<string, string | null> {
  const position = new Map(slices.map(({ id }, at) => [id, at]))
  const lastChanged = new Map<string, number>()
  const below = slices.map(({ needs, paths }, at) => {
    const earlier = [...needs.map((id) => position.get(id)), ...paths.map((path) => lastChanged.get(path))]
    for (const path of paths) lastChanged.set(path, at)
    return new Set(earlier.filter((other): other is number => other !== undefined && other < at))
  })
  const parents = new Map<string, string | null>()
  for (const [at, { id }] of [...slices.entries()].reverse()) {
    const others = [...(below[at] ?? [])]
    const parent = Math.max(-1, ...others)
    for (const other of others) if (other !== parent) below[parent]?.add(other)
    parents.set(id, slices[parent]?.id ?? null)
  }
  return parents
}
