import { Unicode11Addon } from '@xterm/addon-unicode11'
import { Terminal } from '@xterm/headless'
import { withoutAlternateScreen } from './history'

const SIZE = { cols: 200, rows: 60 }
/** A part this small cannot scroll more lines away than the scrollback holds. */
const PART_BYTES = 4096
const CLEAR_SCROLLBACK = '\x1b[3J'

/** A log as plain lines. Stripping its escape sequences would not do: a TUI places words by moving the cursor. */
export async function logText(log: Buffer): Promise<string[]> {
  const terminal = new Terminal({ ...SIZE, scrollback: 4 * PART_BYTES, allowProposedApi: true, logLevel: 'off' })
  terminal.loadAddon(new Unicode11Addon())
  terminal.unicode.activeVersion = '11'
  const lines: string[] = []
  const collect = (count: number): void => {
    for (let y = 0; y < count; y++) {
      const row = terminal.buffer.normal.getLine(y)
      lines.push((row?.isWrapped ? (lines.pop() ?? '') : '') + (row?.translateToString(true) ?? ''))
    }
  }
  // A program that clears the scrollback must not take earlier attempts with it.
  const bytes = Buffer.from(
    withoutAlternateScreen(log, false).toString('latin1').replaceAll(CLEAR_SCROLLBACK, ''),
    'latin1',
  )
  for (let from = 0; from < bytes.length;) {
    const to = bytes.indexOf('\n', from + PART_BYTES) + 1 || bytes.length
    terminal.write(bytes.subarray(from, to), () => collect(terminal.buffer.normal.baseY))
    terminal.write(CLEAR_SCROLLBACK)
    from = to
  }
  await new Promise<void>((resolve) => terminal.write('', resolve))
  collect(SIZE.rows)
  setImmediate(() => terminal.dispose())
  return lines.slice(0, lines.findLastIndex((line) => line.trim() !== '') + 1).map((line) => line.trimEnd())
}
