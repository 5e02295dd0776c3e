import type { Terminal } from '@xterm/xterm'

// Written in turn, unlike `reset()`, so nothing that the pane before left in xterm's queue can follow it.
const CANCEL_AND_RESET = new TextEncoder().encode('\x18\x1bc\x1b[?25h')
const PREVIEW_BYTES = 16 * 1024
const WORTH_A_PREVIEW_BYTES = 64 * 1024
/** Time for a few frames, and for a key that is held down to move on to the next pane. */
const PREVIEW_MS = 60

/** In one write, so that no frame shows the terminal empty. */
export function replaceWith(terminal: Terminal, bytes: Uint8Array): void {
  const whole = new Uint8Array(CANCEL_AND_RESET.length + bytes.length)
  whole.set(CANCEL_AND_RESET)
  whole.set(bytes, CANCEL_AND_RESET.length)
  // xterm parses at once only after input. Its timer would wait for a frame, and drawing for the one after that.
  terminal.input('')
  terminal.write(whole)
}

/** Draws the last lines of a long history, so that the screen does not wait for the scrollback. */
export async function previewEnd(terminal: Terminal, history: Uint8Array): Promise<void> {
  const lineEnd = history.length > WORTH_A_PREVIEW_BYTES ? history.indexOf(10, -PREVIEW_BYTES) : -1
  if (lineEnd < 0) return
  replaceWith(terminal, history.subarray(lineEnd + 1))
  await new Promise((resolve) => setTimeout(resolve, PREVIEW_MS))
}
