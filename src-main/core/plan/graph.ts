export type Next<T> = (node: T) => Iterable<T>

/** Everything reachable from these nodes, each after what it leads to. A cycle is cut where it closes. */
export function postOrder<T>(starts: Iterable<T>, next: Next<T>, seen = new Set<T>()): T[] {
  const order: T[] = []
  // A stack of its own, since a chain of packages can be longer than the call stack.
  const stack: { node?: T; rest: Iterator<T> }[] = [{ rest: starts[Symbol.iterator]() }]
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const step = top.rest.next()
    if (step.done) {
      stack.pop()
      if (top.node !== undefined) order.push(top.node)
    } else if (!seen.has(step.value)) {
      seen.add(step.value)
      stack.push({ node: step.value, rest: next(step.value)[Symbol.iterator]() })
    }
  }
  return order
}

/** The strongly connected components: nodes share one when each can reach the other. */
export function components<T>(nodes: readonly T[], next: Next<T>): T[][] {
  const sources = new Map<T, T[]>(nodes.map((node) => [node, []]))
  for (const node of nodes) for (const target of next(node)) sources.get(target)?.push(node)
  const seen = new Set<T>()
  return postOrder(nodes, next)
    .toReversed()
    .map((node) => postOrder([node], (member) => sources.get(member) ?? [], seen))
    .filter((component) => component.length > 0)
}

/** A shortest path, with both ends. */
export function pathBetween<T>(from: T, to: T, next: Next<T>): T[] | null {
  const cameFrom = new Map<T, T | undefined>([[from, undefined]])
  for (const node of cameFrom.keys()) {
    if (node === to) {
      const path: T[] = []
      for (let step: T | undefined = to; step !== undefined; step = cameFrom.get(step)) path.unshift(step)
      return path
    }
    for (const target of next(node)) if (!cameFrom.has(target)) cameFrom.set(target, node)
  }
  return null
}
