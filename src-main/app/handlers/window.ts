import { clipboard, nativeTheme, shell } from 'electron'
import type { windowRequests } from '../../contract/ipc/window'
import { setMenu } from '../menu'
import type { Context, Handlers } from './context'

export function windowHandlers({ session, settings, window }: Context): Handlers<typeof windowRequests> {
  return {
    'window.start': () => ({
      session: session.view(),
      preferences: settings.get().preferences,
      problem: null,
      slice: null,
    }),
    'window.prefer'(change) {
      settings.set({ preferences: { ...settings.get().preferences, ...change } })
      if (change.theme) nativeTheme.themeSource = change.theme
    },
    'window.menu': (items) => setMenu(items, window),
    'window.watching': () => undefined,
    'window.copy': ({ text }) => clipboard.writeText(text),
    'window.openLink': ({ url }) => shell.openExternal(url),
  }
}
