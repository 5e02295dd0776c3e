import { create } from 'zustand'
import type { Preferences } from '../../src-main/contract/ipc/window'
import { request } from '../bridge'
import { attempt } from './problems'

export const usePreferences = create<Preferences>(() => ({
  theme: 'system',
  layout: 'grid',
  inlineDiff: false,
  notifications: true,
  keys: {},
}))

/** Changes a preference now, and for the next launch. */
export function prefer(change: Partial<Preferences>): void {
  usePreferences.setState(change)
  void attempt(request('window.prefer', change))
}

// The main process sets the native theme, so this one query follows both the preference and the system.
const dark = matchMedia('(prefers-color-scheme: dark)')

/** The theme in effect, for xterm and Monaco, which cannot read CSS variables. */
export const useTheme = create<'dark' | 'light'>(() => (dark.matches ? 'dark' : 'light'))
dark.addEventListener('change', () => useTheme.setState(dark.matches ? 'dark' : 'light', true))
