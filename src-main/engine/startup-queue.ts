import type { AgentChoice } from '../contract/plan'

export interface StartupQueue {
  /**
   * Runs `launch` once no other agent of its kind can be showing a start-up dialog, or once `signal` has aborted.
   * It calls `cleared` when past the dialogs.
   */
  pass<T>(agent: AgentChoice, signal: AbortSignal, launch: (cleared: () => void) => Promise<T>): Promise<T>
}

/** The first agent of a kind starts alone, so that a dialog such as folder trust is answered once and not by the dozen. */
export function startupQueue(): StartupQueue {
  const cleared = new Set<string>()
  const scouts = new Map<string, Promise<void>>()
  return {
    async pass(agent, signal, launch) {
      if (!('use' in agent)) return launch(() => {})
      const kind = agent.use
      const calledOff = new Promise((resolve) => signal.addEventListener('abort', resolve, { once: true }))
      while (scouts.has(kind) && !signal.aborted) await Promise.race([scouts.get(kind), calledOff])
      if (cleared.has(kind) || signal.aborted) return launch(() => {})
      let wakeOthers = (): void => {}
      const scout = new Promise<void>((resolve) => (wakeOthers = resolve))
      const standAside = (): void => {
        if (scouts.get(kind) === scout) scouts.delete(kind)
        wakeOthers()
      }
      scouts.set(kind, scout)
      return launch(() => {
        cleared.add(kind)
        standAside()
      }).finally(standAside)
    },
  }
}
