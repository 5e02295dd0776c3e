import { type Emulator, type EmulatorEvents, createEmulator } from './emulator'
import { unfinishedTail } from './history'
import type { ScreenState, TerminalSize } from './types'

const TAIL_BYTES = 8 * 1024
/** A backspace, or any escape sequence but colours and erasing the rest of a line. */
const NEEDS_TERMINAL = /\x08|\x1b(?!\[[\d;:]*m|\[0?K)/

/** A line with its colours gone, and with what followed each carriage return drawn over what came before. */
function drawn(line: string): string {
  return line
    .replace(/\x1b\[[\d;:]*m|\x07/g, '')
    .split('\r')
    .reduce((under, over) => {
      const text = over.replace(/\x1b\[0?K/g, '')
      return text === over ? text + under.slice(text.length) : text
    }, '')
}

/**
 * An emulator that is made only once a program needs one. Lines of coloured text ask nothing of a terminal, and the log
 * replays them exactly, so until then their last few kilobytes stand in for a quarter of a megabyte and for parsing.
 * `seed` gives what was shown before the bytes that are being written.
 */
export function lazyEmulator(size: TerminalSize, seed: () => Uint8Array, events: EmulatorEvents): Emulator {
  let real: Emulator | undefined
  let tail: Buffer = Buffer.alloc(0)
  let unfinished: Buffer = tail
  let scrolls = 0
  const plainState = (): ScreenState => {
    const text = tail.toString().split('\n').slice(-size.rows).map(drawn).join('\n').trimEnd()
    return { text, scrolls, takesPaste: false }
  }
  return {
    write(bytes, parsed) {
      if (real) return real.write(bytes, parsed)
      const pending = Buffer.concat([unfinished, bytes])
      const rest = unfinishedTail(pending)
      const whole = pending.subarray(0, pending.length - rest.length)
      if (NEEDS_TERMINAL.test(whole.toString('latin1'))) {
        const shown = seed()
        real = createEmulator(size, shown.subarray(0, Math.max(0, shown.length - unfinished.length)), events)
        tail = unfinished = Buffer.alloc(0)
        return real.write(pending, parsed)
      }
      if (whole.includes('\n')) scrolls++
      tail = Buffer.from(Buffer.concat([tail, whole.subarray(-TAIL_BYTES)]).subarray(-TAIL_BYTES))
      unfinished = Buffer.from(rest)
      parsed()
    },
    resize(next) {
      size = next
      real?.resize(next)
    },
    whenParsed: (read) => real?.whenParsed(read) ?? Promise.resolve(read()),
    state: () => real?.state() ?? plainState(),
    isAlternate: () => real?.isAlternate() ?? false,
    isTakenOver: () => real?.isTakenOver() ?? false,
    fullScreenText: () => real?.fullScreenText() ?? '',
    atLineStart: () => real?.atLineStart() ?? /(^|\n)(\x1b\[[\d;:]*m)*$/.test(tail.toString('latin1')),
    modes: () => real?.modes() ?? '',
    undoModes: () => real?.undoModes() ?? '',
    repaint: () => real?.repaint() ?? '',
    dispose: () => real?.dispose(),
  }
}
