import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'
import { prefer } from './preferences'

export type ScreenName = 'home' | 'plan' | 'run' | 'review'
export type PaneTab = 'terminal' | 'diff' | 'compare' | 'checks' | 'history' | 'shell'

interface Navigation {
  /** The repository and run that the rest belongs to. */
  place: string
  screen: ScreenName
  slice: string | null
  /** Null follows the candidate that stands for the slice. */
  candidate: number | null
  tab: PaneTab
}

/** Kept in session storage, so that a reload comes back to the same pane. */
export const useNavigation = create<Navigation>()(
  persist((): Navigation => ({ place: '', screen: 'home', slice: null, candidate: null, tab: 'terminal' }), {
    name: 'navigation',
    storage: createJSONStorage(() => sessionStorage),
  }),
)

export function goTo(screen: ScreenName): void {
  useNavigation.setState({ screen })
}

/** Shows one slice alone on the Run screen. */
export function openPane(slice: string, tab: PaneTab = 'terminal', candidate: number | null = null): void {
  useNavigation.setState({ screen: 'run', slice, candidate, tab })
  prefer({ layout: 'single' })
  focusPane()
}

/** Counts the times that the keyboard was sent to the pane in view. */
export const useFocusRequests = create<number>(() => 0)

export function focusPane(): void {
  const focused = document.activeElement
  if (focused instanceof HTMLElement && focused.closest('aside, input')) focused.blur()
  useFocusRequests.setState((count) => count + 1, true)
}

/** Selects a slice, and keeps the layout and the tab. */
export function selectSlice(slice: string): void {
  const now = useNavigation.getState()
  // Passing over a slice must not start a shell in it.
  if (slice !== now.slice)
    useNavigation.setState({ slice, candidate: null, tab: now.tab === 'shell' ? 'terminal' : now.tab })
}
