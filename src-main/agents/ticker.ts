const TICK_MS = 250

const listeners = new Set<() => void>()
let timer: NodeJS.Timeout | undefined

/** One timer for all agents, so that the process wakes as seldom for 256 as for one. Returns the way to stop. */
export function everyTick(listener: () => void): () => void {
  if (listeners.size === 0) timer = setInterval(() => listeners.forEach((each) => each()), TICK_MS)
  listeners.add(listener)
  return () => {
    listeners.delete(listener)
    if (listeners.size === 0) clearInterval(timer)
  }
}
