import { memoryByMarker } from '../system/processes'
import type { Engine } from './context'
import type { Desks } from './desks'
import { branchHolder } from './jobs/gate'
import { agentsMarker, paneMarker } from './live-agent'

const TICK_MS = 1000
const MEMORY_TICKS = 5
const VISITED_TICKS = 2
const CHECKOUT_TICKS = 30
const MEGABYTE = 1 << 20

/** What no event announces: memory, edits in a slot that a person has opened, and the freeing of the branch. */
export function startWatching(
  engine: Engine,
  desks: Desks,
  also: { everyTick(): void; lookAtCheckout(): Promise<void> },
) {
  let ticks = 0
  let tick: Promise<void> | null = null

  async function sampleMemory(): Promise<void> {
    const { id } = engine.state().progress
    const live = desks.all().filter((desk) => desk.agent)
    const usage = [...(live.length > 0 ? await memoryByMarker(agentsMarker(id)) : [])]
    for (const { pane, agent } of live) {
      const prefix = paneMarker(id, pane)
      const bytes = usage.reduce((total, [marker, size]) => total + (marker.startsWith(prefix) ? size : 0), 0)
      // Rounded, so that a steady agent causes no redraw.
      if (agent) engine.show(pane, { memoryBytes: Math.ceil(bytes / MEGABYTE) * MEGABYTE || null })
    }
  }

  async function look(): Promise<void> {
    ticks++
    also.everyTick()
    if (engine.state().progress.branchHeld && !(await branchHolder(engine))) {
      engine.dispatch({ type: 'branch-freed' })
    }
    if (ticks % MEMORY_TICKS === 1) await sampleMemory()
    if (ticks % VISITED_TICKS === 0) for (const desk of desks.all()) if (desk.visited) await desks.sync(desk.pane)
    if (ticks % CHECKOUT_TICKS === 0) await also.lookAtCheckout()
  }

  const timer = setInterval(() => {
    // What fails here is tried again at the next tick.
    tick ??= look()
      .catch(() => {})
      .finally(() => (tick = null))
  }, TICK_MS)

  return async (): Promise<void> => {
    clearInterval(timer)
    await tick
  }
}
