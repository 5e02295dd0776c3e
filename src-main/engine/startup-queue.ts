import type { AgentChoice } from '../contract/plan'

export interface StartupQueue {
  /** Runs `launch` once no other agent of its kind can be showing a start-up dialog. It calls `cleared` when past them. */
  pass<T>(agent: AgentChoice, launch: (cleared: () => void) => Promise<T>): Promise<T>
}

/** The first agent of a kind starts alone, so that a dialog such as folder trust is answered once and not by the dozen. */
export function startupQueue(): StartupQueue {
  const cleared = new Set<string>()
  const scouts = new Map<string, Promise<void>>()
  return {
    async pass(agent, launch) {
      if (!('use' in agent)) return launch(() => {})
      const kind = agent.use
      while (scouts.has(kind)) await scouts.get(kind)
      if (cleared.has(kind)) return launch(() => {})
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
