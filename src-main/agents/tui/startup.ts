import type { Program } from '../../terminal/types'
import type { Supervisor } from '../supervisor'
import type { Tui } from './adapter'

/** Claude Code undoes a choice that is made in the first 150 ms of its trust dialog. */
const STEADY_MS = 500
/** A screen that stays the same this long, with no sign of a start, is a dialog that the adapter does not know. */
const UNKNOWN_DIALOG_MS = 30_000
const NEVER_STARTS_MS = 180_000

export type Startup = 'starting' | 'dialog' | 'ready'

/** Returns a check to repeat until the CLI has started. It calls for a person when a dialog is in the way. */
export function watchStartup(supervisor: Supervisor, tui: Tui, title: string): (program: Program) => Promise<Startup> {
  let last = { text: '', at: Date.now(), answered: false }
  let coveredAt = last.at
  let recognisedAt = last.at
  const ask = (message: string): Startup => {
    supervisor.raise({ kind: 'startup', message })
    return 'dialog'
  }
  return async (program) => {
    const { text, takesPaste } = await program.state()
    const now = Date.now()
    if (text !== last.text) last = { text, at: now, answered: false }
    const stillMs = now - last.at
    // The box comes first, since a dialog's words may be left on the screen, or be part of the prompt.
    if (takesPaste && tui.showsInput(text)) {
      // A CLI that takes its own prompt is past its dialogs only when its hooks say so.
      if (tui.readsPromptFromStdin && stillMs > UNKNOWN_DIALOG_MS) return ask(`${title} does not run Sheaf's hooks`)
      recognisedAt = now
      return now - coveredAt >= (tui.steadyMs ?? STEADY_MS) ? 'ready' : 'starting'
    }
    coveredAt = now
    const dialog = tui.startupDialog(text)
    if (!dialog) {
      const overdue = (text && stillMs > UNKNOWN_DIALOG_MS) || now - recognisedAt > NEVER_STARTS_MS
      return overdue ? ask(`${title} has not started, and may be asking something`) : 'starting'
    }
    recognisedAt = now
    const keys = stillMs < UNKNOWN_DIALOG_MS && tui.repeatAnswer?.(text)
    if (!keys) return ask(`${title} asks you to ${dialog}`)
    if (!last.answered && stillMs >= STEADY_MS) {
      last.answered = true
      program.write(keys)
    }
    return 'dialog'
  }
}

/** For an adapter's `startupDialog`: the subject of the first pattern that is on the screen. */
export function dialogAmong(known: [RegExp, string][]): Tui['startupDialog'] {
  return (screen) => known.find(([pattern]) => pattern.test(screen))?.[1] ?? null
}
