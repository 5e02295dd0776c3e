import '@xterm/xterm/css/xterm.css'
import { FitAddon } from '@xterm/addon-fit'
import { SearchAddon } from '@xterm/addon-search'
import { Unicode11Addon } from '@xterm/addon-unicode11'
import { WebLinksAddon } from '@xterm/addon-web-links'
import { Terminal } from '@xterm/xterm'
import { platform, request } from '../bridge'
import { useTheme } from '../store/preferences'
import { attempt } from '../store/problems'
import { THEMES } from './themes'

const SCROLLBACK_LINES = 10_000
const COLOUR_COMMANDS = [4, 10, 11, 12]
const FONT = "'JetBrains Mono Variable', ui-monospace, monospace"

export interface Xterm {
  terminal: Terminal
  search: SearchAddon
  /** Takes the size of its box. */
  fit(): void
  copy(): void
  dispose(): void
}

// xterm measures a character once, so the font has to be there first.
await document.fonts.load(`12px ${FONT}`)

function openLink(event: MouseEvent, url: string): void {
  if (event.button === 0) void attempt(request('window.openLink', { url }))
}

export function openXterm(box: HTMLElement, tile: boolean): Xterm {
  const terminal = new Terminal({
    allowProposedApi: true,
    fontFamily: FONT,
    fontSize: tile ? 11.5 : 12.5,
    lineHeight: 1.12,
    scrollback: tile ? 0 : SCROLLBACK_LINES,
    cursorInactiveStyle: tile ? 'none' : 'outline',
    macOptionClickForcesSelection: true,
    // Agents choose their colours for a background that they cannot see.
    minimumContrastRatio: 4.5,
    theme: THEMES[useTheme.getState()],
    // The text of such a link can say anything, so its target is shown.
    linkHandler: { activate: openLink, hover: (_event, url) => (box.title = url), leave: () => (box.title = '') },
  })
  const fitter = new FitAddon()
  const search = new SearchAddon()
  for (const addon of [fitter, search, new Unicode11Addon(), new WebLinksAddon(openLink)]) terminal.loadAddon(addon)
  terminal.unicode.activeVersion = '11'
  // A reset leaves changed colours as they are, so one agent's would pass to the next pane that is shown here.
  for (const code of COLOUR_COMMANDS) terminal.parser.registerOscHandler(code, () => true)
  terminal.open(box)

  const copy = (): void => {
    if (terminal.hasSelection()) void attempt(request('window.copy', { text: terminal.getSelection() }))
  }
  terminal.attachCustomKeyEventHandler((event) => {
    if (platform === 'mac' || !event.ctrlKey || !event.shiftKey) return true
    if (event.type === 'keydown' && event.code === 'KeyC') copy()
    return event.code !== 'KeyC' && event.code !== 'KeyV'
  })
  const stopTheming = useTheme.subscribe((theme) => (terminal.options.theme = THEMES[theme]))
  return {
    terminal,
    search,
    copy,
    fit: () => fitter.fit(),
    dispose() {
      stopTheming()
      terminal.dispose()
    },
  }
}
