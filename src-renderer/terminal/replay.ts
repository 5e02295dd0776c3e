import type { Terminal } from '@xterm/xterm'

// Written in turn, unlike `reset()`, so nothing that the pane before left in xterm's queue can follow it.
const CANCEL_AND_RESET = new TextEncoder().encode('\x18\x1bc\x1b[?25h')
const PREVIEW_BYTES = 16 * 1024
const WORTH_A_PREVIEW_BYTES = 64 * 1024
/** A hidden window draws no frames. */
const FRAME_PATIENCE_MS = 100

/** In one write, so that no frame shows the terminal empty. */
export function replaceWith(terminal: Terminal, bytes: Uint8Array, parsed?: () => void): void {
  const whole = new Uint8Array(CANCEL_AND_RESET.length + bytes.length)
  whole.set(CANCEL_AND_RESET)
  whole.set(bytes, CANCEL_AND_RESET.length)
  terminal.write(whole, parsed)
}

/** Draws the last lines of a long history, so that the screen does not wait for the scrollback. */
export async function previewEnd(terminal: Terminal, history: Uint8Array): Promise<void> {
  const lineEnd = history.length > WORTH_A_PREVIEW_BYTES ? history.indexOf(10, -PREVIEW_BYTES) : -1
  if (lineEnd < 0) return
  await new Promise<void>((resolve) => replaceWith(terminal, history.subarray(lineEnd + 1), resolve))
  await new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve))
    setTimeout(resolve, FRAME_PATIENCE_MS)
  })
}
