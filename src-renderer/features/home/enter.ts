import { create } from 'zustand'
import { goTo } from '../../store/navigation'
import { useSession } from '../../store/session'

/** What is being opened, while it takes its time. */
export const useEntering = create<string | null>(() => null)

/** Waits for a request that opens something, then shows it, also when it is what was open already. */
export async function enter(doing: string, opening: Promise<boolean | void>): Promise<void> {
  useEntering.setState(doing, true)
  try {
    if ((await opening) !== false) goTo(useSession.getState().run ? 'run' : 'plan')
  } finally {
    useEntering.setState(null, true)
  }
}
