import { clipboard, nativeTheme, shell } from 'electron'
import type { windowRequests } from '../../contract/ipc/window'
import { setMenu } from '../menu'
import type { Context, Handlers } from './context'

export function windowHandlers(context: Context): Handlers<typeof windowRequests> {
  const { session, settings, window, attention } = context
  return {
    'window.start': () => ({
      session: session.view(),
      preferences: settings.get().preferences,
      problem: context.takeProblem(),
      slice: attention.takeClicked(),
    }),
    'window.prefer'(change) {
      settings.set({ preferences: { ...settings.get().preferences, ...change } })
      if (change.theme) nativeTheme.themeSource = change.theme
    },
    'window.menu': (items) => setMenu(items, window),
    'window.watching': ({ slice }) => attention.watching(slice),
    'window.copy': ({ text }) => clipboard.writeText(text),
    'window.paste': () => window.current()?.webContents.paste(),
    'window.openLink': ({ url }) => shell.openExternal(url),
  }
}
