import { SerializeAddon } from '@xterm/addon-serialize'
import { Unicode11Addon } from '@xterm/addon-unicode11'
import { Terminal } from '@xterm/headless'
import { ENTER_ALTERNATE } from './history'
import type { ScreenState, TerminalSize } from './types'

/** The private modes that change what a terminal sends or shows, each with its default. */
const MODE_DEFAULTS = new Map([
  ...[7, 25].map((mode) => [mode, true] as const),
  ...[1, 1000, 1002, 1003, 1004, 1006, 2004, 2026].map((mode) => [mode, false] as const),
])
const COLOURS = { 10: 'rgb:e6e6/e8e8/ebeb', 11: 'rgb:0d0d/0f0f/1212' }

const setMode = (mode: number, on: boolean): string => `\x1b[?${mode}${on ? 'h' : 'l'}`

export const DEFAULT_MODES = [...MODE_DEFAULTS].map(([mode, on]) => setMode(mode, on)).join('')

export interface EmulatorEvents {
  /** The terminal's answer to a query. */
  reply(data: string): void
  title(title: string): void
  notification(message: string): void
}

export type Emulator = ReturnType<typeof createEmulator>

/** A terminal with no display and no scrollback, which starts from `seed` without acting on it. */
export function createEmulator(size: TerminalSize, seed: Uint8Array, listener?: EmulatorEvents) {
  const terminal = new Terminal({ ...size, scrollback: 0, allowProposedApi: true, logLevel: 'off' })
  const serializer = new SerializeAddon()
  terminal.loadAddon(serializer)
  terminal.loadAddon(new Unicode11Addon())
  terminal.unicode.activeVersion = '11'

  let events: EmulatorEvents | undefined
  let scrolls = 0
  let lastFullScreen = ''
  const changedModes = new Map<number, boolean>()
  const isAlternate = (): boolean => terminal.buffer.active.type === 'alternate'
  const text = (): string => {
    const { active } = terminal.buffer
    const row = (_: unknown, y: number): string => active.getLine(active.baseY + y)?.translateToString(true) ?? ''
    return Array.from({ length: terminal.rows }, row).join('\n').trimEnd()
  }

  terminal.write(seed)
  terminal.write(`\x18${DEFAULT_MODES}`, () => (events = listener))
  terminal.onData((data) => events?.reply(data))
  terminal.onTitleChange((title) => events?.title(title))
  terminal.onScroll(() => scrolls++)
  for (const on of [true, false]) {
    terminal.parser.registerCsiHandler({ prefix: '?', final: on ? 'h' : 'l' }, (params) => {
      for (const mode of params.flat()) {
        if (mode === 1049 && !on && isAlternate()) lastFullScreen = text() || lastFullScreen
        changedModes.delete(mode)
        if (MODE_DEFAULTS.get(mode) === !on) changedModes.set(mode, on)
      }
      return false
    })
  }
  // Headless xterm has no theme, and programs that ask for one wait for the answer.
  for (const [code, colour] of Object.entries(COLOURS)) {
    terminal.parser.registerOscHandler(Number(code), (data) => {
      if (data === '?') events?.reply(`\x1b]${code};${colour}\x1b\\`)
      return true
    })
  }
  terminal.parser.registerOscHandler(9, (data) => {
    // A number first makes it one of ConEmu's commands, such as a progress bar.
    if (!/^\d+(;|$)/.test(data)) events?.notification(data)
    return true
  })
  terminal.parser.registerOscHandler(777, (data) => {
    const [verb, title = '', ...body] = data.split(';')
    if (verb === 'notify') events?.notification(body.join(';') || title)
    return true
  })

  return {
    write: (bytes: Uint8Array, parsed: () => void): void => terminal.write(bytes, parsed),
    resize: ({ cols, rows }: TerminalSize): void => terminal.write('', () => terminal.resize(cols, rows)),
    /** Runs `read` when everything written so far, and nothing later, has been parsed. */
    whenParsed: <T>(read: () => T): Promise<T> => new Promise((resolve) => terminal.write('', () => resolve(read()))),
    isAlternate,
    state: (): ScreenState => ({ text: text(), scrolls, takesPaste: terminal.modes.bracketedPasteMode }),
    /** Whether a program has taken over the screen or the input line, so that other text would garble it. */
    isTakenOver: (): boolean => isAlternate() || terminal.modes.bracketedPasteMode,
    /** What a full-screen program shows, or showed last. */
    fullScreenText: (): string => (isAlternate() ? text() : lastFullScreen),
    atLineStart: (): boolean => terminal.buffer.normal.cursorX === 0,
    modes: (): string => [...changedModes].map(([mode, on]) => setMode(mode, on)).join(''),
    undoModes: (): string => [...changedModes].map(([mode, on]) => setMode(mode, !on)).join(''),
    /** Draws the visible rows over whatever is there. */
    repaint(): string {
      const drawn = serializer.serialize({ scrollback: 0, excludeModes: true })
      const alternate = drawn.indexOf(ENTER_ALTERNATE)
      return alternate < 0 ? `\x1b[0m\x1b[r\x1b[H\x1b[J${drawn}` : `\x1b[0m${drawn.slice(alternate)}`
    },
    dispose: (): void => terminal.dispose(),
  }
}
