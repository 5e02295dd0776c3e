import type { Problem } from '../problem'
import type { RunView, SliceView } from '../run'

/** What the window is looking at. */
export interface SessionView {
  repo: { root: string; name: string } | null
  run: RunView | null
  /** Why the run can only be read: another process owns it. */
  readOnly: Problem | null
}

/** A run's view with only the slices that changed. `order` lists them all. */
export interface RunUpdate extends Omit<RunView, 'slices'> {
  order: string[]
  changed: SliceView[]
}

/** What the main process tells the page. */
export interface Events {
  'session.changed': SessionView
  'run.updated': RunUpdate
  'terminal.data': { viewer: string; bytes: Uint8Array }
  /** A notification was clicked. */
  'pane.open': { slice: string }
  /** A native menu item was chosen. */
  'command.run': { id: string }
  /** How far a rehearsal, a merge or a push has come. `share` is from 0 to 1, where that is known. */
  'work.progress': { line: string; share: number | null }
  'problem.show': Problem
}
