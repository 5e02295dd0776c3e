/** Parsing output is what takes the main thread's time, so one pane, and all of them together, get only so much. */
const PANE_BYTES_PER_MS = 4000
const TOTAL_BYTES_PER_MS = 8000
/** A quiet pane may print this much of its allowance at once. */
const BURST_MS = 50
const SHORTEST_PAUSE_MS = 10
const BUSY_BYTES = 1024
const BUSY_MS = 500

/** When each busy pane last printed. */
const busy = new Map<object, number>()
let sweptAt = 0

/** Returns a meter: tell it what was read, and it says for how many milliseconds to stop reading. */
export function rateCap(): (bytes: number) => number {
  const pane = { paidUntil: 0 }
  return (bytes) => {
    const now = performance.now()
    if (now - sweptAt > BUSY_MS) {
      sweptAt = now
      for (const [other, at] of busy) if (now - at > BUSY_MS) busy.delete(other)
    }
    if (bytes >= BUSY_BYTES || pane.paidUntil > now) busy.set(pane, now)
    const rate = Math.min(PANE_BYTES_PER_MS, TOTAL_BYTES_PER_MS / Math.max(busy.size, 1))
    pane.paidUntil = Math.max(pane.paidUntil, now - BURST_MS) + bytes / rate
    return pane.paidUntil - now >= SHORTEST_PAUSE_MS ? pane.paidUntil - now : 0
  }
}
