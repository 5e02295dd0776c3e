export interface CommandRow {
  title: string
  /** Its heading in the palette and the help sheet, and its native menu. */
  group: string
  /**
   * `Mod` is ⌘ on macOS and Ctrl+Shift on Linux, and wins over terminals and editors. A key without it works only
   * outside them. Commands that are never on the same screen may share a key.
   */
  key?: string
  /** Why it is disabled while no screen offers it. */
  elsewhere?: string
}

const NO_RUN = 'No run is open'
const NO_PANE = 'Go to the Run screen first'

const table = {
  'home.open': { title: 'Open a repository…', group: 'File', key: 'Mod+O' },
  'home.demo': { title: 'Try the demo', group: 'File' },
  'run.new': { title: 'Plan another run', group: 'File', elsewhere: NO_RUN },

  'go.home': { title: 'Go to Home', group: 'View', key: 'Mod+1' },
  'go.plan': { title: 'Go to Plan', group: 'View', key: 'Mod+2' },
  'go.run': { title: 'Go to Run', group: 'View', key: 'Mod+3' },
  'go.review': { title: 'Go to Review', group: 'View', key: 'Mod+4' },
  'theme.dark': { title: 'Use the dark theme', group: 'View' },
  'theme.light': { title: 'Use the light theme', group: 'View' },
  'theme.system': { title: "Follow the system's theme", group: 'View' },
  'notifications.toggle': { title: 'Turn notifications on or off', group: 'View' },

  'pane.previous': { title: 'Previous pane', group: 'Pane', key: 'Mod+Up', elsewhere: NO_PANE },
  'pane.next': { title: 'Next pane', group: 'Pane', key: 'Mod+Down', elsewhere: NO_PANE },
  'pane.needs-you': { title: 'Next slice that needs you', group: 'Pane', key: 'Mod+J', elsewhere: NO_RUN },
  'pane.layout': { title: 'Grid or single pane', group: 'Pane', key: 'Mod+G', elsewhere: NO_PANE },
  'pane.terminal': { title: 'Terminal', group: 'Pane', key: 'Mod+T', elsewhere: NO_PANE },
  'pane.diff': { title: 'Diff', group: 'Pane', key: 'Mod+D', elsewhere: NO_PANE },
  'pane.compare': { title: 'Compare candidates', group: 'Pane', key: 'Mod+B', elsewhere: NO_PANE },
  'pane.checks': { title: 'Checks', group: 'Pane', key: 'Mod+E', elsewhere: NO_PANE },
  'pane.history': { title: 'History', group: 'Pane', key: 'Mod+Y', elsewhere: NO_PANE },
  'pane.candidate': { title: 'Next candidate', group: 'Pane', elsewhere: NO_PANE },
  'pane.page-next': { title: 'Next page of the grid', group: 'Pane', key: 'Mod+PageDown', elsewhere: NO_PANE },
  'pane.page-previous': { title: 'Previous page of the grid', group: 'Pane', key: 'Mod+PageUp', elsewhere: NO_PANE },
  'pane.filter': { title: 'Filter the slices', group: 'Pane', key: 'Mod+L', elsewhere: NO_PANE },
  'terminal.find': { title: 'Find in the terminal', group: 'Pane', key: 'Mod+F', elsewhere: 'Open a terminal first' },

  'slice.commit': { title: 'Commit this slice', group: 'Slice', key: 'Mod+K', elsewhere: NO_PANE },
  'slice.message': { title: 'Commit with another message…', group: 'Slice', key: 'Mod+Alt+K', elsewhere: NO_PANE },
  'slice.retry': { title: 'Retry with a note…', group: 'Slice', key: 'Mod+R', elsewhere: NO_PANE },
  'slice.accept': { title: 'Accept without passing…', group: 'Slice', elsewhere: NO_PANE },
  'slice.check': { title: 'Check now', group: 'Slice', elsewhere: NO_PANE },
  'slice.start': { title: 'Start early', group: 'Slice', elsewhere: NO_PANE },
  'slice.best-of-3': { title: 'Run again as best-of-3', group: 'Slice', elsewhere: NO_PANE },
  'slice.shell': { title: 'Open a shell in the slot', group: 'Slice', elsewhere: NO_PANE },
  'slice.editor': { title: 'Open the slot in an editor', group: 'Slice', elsewhere: NO_PANE },
  'slice.drop': { title: 'Drop this slice…', group: 'Slice', elsewhere: NO_PANE },
  'slice.restore': { title: 'Restore this slice', group: 'Slice', elsewhere: NO_PANE },

  'run.commit-all': { title: 'Commit all passed', group: 'Run', key: 'Mod+Alt+A', elsewhere: NO_RUN },
  'run.pause': { title: 'Pause', group: 'Run', elsewhere: NO_RUN },
  'run.resume': { title: 'Resume', group: 'Run', elsewhere: NO_RUN },
  'run.stop': { title: 'Stop the agents…', group: 'Run', elsewhere: NO_RUN },
  'run.widen': { title: 'Widen the wave', group: 'Run', elsewhere: NO_RUN },
  'run.budget': { title: 'Change the budget…', group: 'Run', elsewhere: NO_RUN },
  'run.amend': { title: 'Correct once, apply everywhere…', group: 'Run', elsewhere: NO_RUN },
  'run.add-slice': { title: 'Add a pane…', group: 'Run', key: 'Mod+N', elsewhere: NO_RUN },
  'run.take-over': { title: 'Take over this run', group: 'Run', elsewhere: NO_RUN },

  'help.palette': { title: 'Command palette', group: 'Help', key: 'Mod+P' },
  'help.keys': { title: 'Keyboard shortcuts', group: 'Help', key: 'Mod+/' },
} satisfies Record<string, CommandRow>

export type CommandId = keyof typeof table

/** Every action of the app. Keys, the palette, the menus, the help sheet and docs/keys.md all come from here. */
export const COMMANDS: Record<CommandId, CommandRow> = table

export const isCommandId = (id: string): id is CommandId => Object.hasOwn(COMMANDS, id)

export const COMMAND_IDS = Object.keys(COMMANDS).filter(isCommandId)
