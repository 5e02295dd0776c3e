import type { RunView } from '../../contract/run'
import { DEFAULT_MODES } from '../../terminal/emulator'
import { LEAVE_ALTERNATE, endsOnAlternateScreen } from '../../terminal/history'
import type { Screen, Viewer } from '../../terminal/types'

/** Keyboard protocols and theme reports that a TUI may have turned on, and that would garble the shell's input afterwards. */
const PLAIN_KEYS = '\x1b[<u\x1b[>4m\x1b[?2031l'

export interface StartupDialog {
  pane: string
  agent: string
}

export function startupDialogOf(view: RunView): StartupDialog | null {
  const candidates = view.slices.flatMap((slice) => slice.candidates)
  return candidates.find(({ attention }) => attention?.kind === 'startup') ?? null
}

export interface Attachment {
  pane: string
  type(keys: string): void
  /** Hands the terminal back in its usual modes. */
  detach(): void
}

/** Shows an agent's own screen on this terminal, so that a person can answer it. */
export function attach(pane: string, screen: Screen, stream: NodeJS.WriteStream): Attachment {
  let viewer: Viewer | undefined
  let attached = true
  let alternate = false
  const show = (bytes: Uint8Array): void => {
    if (!attached) return
    const buffer = Buffer.from(bytes)
    alternate = endsOnAlternateScreen(buffer) || (alternate && !buffer.includes(LEAVE_ALTERNATE))
    stream.write(buffer)
  }
  const fit = (): void => screen.resize({ cols: stream.columns || 80, rows: stream.rows || 24 })
  fit()
  stream.on('resize', fit)
  void screen
    .attach((bytes) => {
      show(bytes)
      viewer?.acknowledge(bytes.length)
    })
    .then((opened) => {
      viewer = opened
      if (attached) show(opened.replay)
      else opened.detach()
    })
  return {
    pane,
    type: (keys) => screen.type(keys),
    detach() {
      attached = false
      viewer?.detach()
      stream.off('resize', fit)
      stream.write(`\x18${alternate ? LEAVE_ALTERNATE : ''}${DEFAULT_MODES}${PLAIN_KEYS}\x1b[0m\r\n\x1b[J`)
    },
  }
}
