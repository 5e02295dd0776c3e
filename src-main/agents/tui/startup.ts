import type { Program } from '../../terminal/types'
import type { Supervisor } from '../supervisor'
import type { Tui } from './adapter'

/** A box that has been there this long is not about to be replaced by a dialog. */
const STEADY_MS = 500
/** A screen that stays the same this long, with no sign of a start, is a dialog that the adapter does not know. */
const UNKNOWN_DIALOG_MS = 30_000
const NEVER_STARTS_MS = 180_000

/** Returns a check to repeat until the CLI has started. It calls for a person when a dialog is in the way. */
export function watchStartup(supervisor: Supervisor, tui: Tui, title: string) {
  const began = Date.now()
  let last = { text: '', at: began, answered: false }
  let coveredAt = began
  return async (program: Program): Promise<'ready' | 'starting'> => {
    const { text, takesPaste } = await program.state()
    const now = Date.now()
    if (text !== last.text) last = { text, at: now, answered: false }
    const dialog = tui.startupDialog(text)
    if (dialog || !takesPaste || !tui.showsInput(text)) coveredAt = now
    const keys = dialog && tui.repeatAnswer?.(text)
    const ask = (message: string): void => supervisor.raise({ kind: 'startup', message })
    if (keys && now - last.at < UNKNOWN_DIALOG_MS) {
      if (!last.answered && now - last.at >= STEADY_MS) {
        last.answered = true
        program.write(keys)
      }
    } else if (dialog) ask(`${title} asks you to ${dialog}`)
    else if ((text && now - last.at > UNKNOWN_DIALOG_MS) || now - began > NEVER_STARTS_MS) {
      ask(`${title} has not started, and may be asking something`)
    }
    return now - coveredAt >= STEADY_MS ? 'ready' : 'starting'
  }
}

/** For an adapter's `startupDialog`: the subject of the first pattern that is on the screen. */
export function dialogAmong(known: [RegExp, string][]): Tui['startupDialog'] {
  return (screen) => known.find(([pattern]) => pattern.test(screen))?.[1] ?? null
}
