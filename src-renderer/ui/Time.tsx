import { type ReactNode, useSyncExternalStore } from 'react'
import { plural } from './format'

/** Redrawing a list of times every second takes more CPU than all else that a quiet run does. */
const TICK_MS = 5000

const listeners = new Set<() => void>()
let now = Date.now()
let timer: number | undefined

/** One clock for all, running only while something shows the time. */
function subscribe(listener: () => void): () => void {
  if (listeners.size === 0) {
    now = Date.now()
    timer = window.setInterval(() => {
      now = Date.now()
      listeners.forEach((each) => each())
    }, TICK_MS)
  }
  listeners.add(listener)
  return () => {
    listeners.delete(listener)
    if (listeners.size === 0) clearInterval(timer)
  }
}

/** Past a minute it leaves out the seconds, so that a quiet run gives the window nothing to draw. */
export function roughDuration(ms: number): string {
  const minutes = Math.floor(ms / 60_000)
  if (minutes < 1) return `${Math.max(0, Math.floor(ms / 1000))}s`
  return minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`
}

function ago(ms: number): string {
  const minutes = Math.floor(ms / 60_000)
  if (minutes < 1) return 'just now'
  if (minutes < 60) return `${minutes} min ago`
  return `${minutes < 24 * 60 ? plural(Math.floor(minutes / 60), 'hour') : plural(Math.floor(minutes / 1440), 'day')} ago`
}

export function Elapsed({ since }: { since: number }): ReactNode {
  return useSyncExternalStore(subscribe, () => roughDuration(now - since))
}

export function Ago({ time }: { time: number }): ReactNode {
  return useSyncExternalStore(subscribe, () => ago(now - time))
}
