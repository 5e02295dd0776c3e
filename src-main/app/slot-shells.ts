import { isOver } from '../contract/activity'
import { messageOf } from '../contract/problem'
import { logFile } from '../engine/store'
import type { Run } from '../engine/types'
import type { Env } from '../system/paths'
import { openScreen } from '../terminal/screen'
import type { Program, Screen } from '../terminal/types'
import type { Session } from './session'

interface Shell {
  run: Run
  pane: string
  screen: Screen
  program: Promise<Program> | null
  wasOver: boolean
}

const isPaneOver = (run: Run, pane: string): boolean =>
  run.view().slices.every((slice) => isOver(slice) || slice.candidates.every((each) => each.pane !== pane))

/** The person's own shells, one for each pane that they opened one in. Each lasts until its slice or run ends. */
export function createShells(session: Session): (pane: string) => Promise<Screen> {
  const shells = new Set<Shell>()

  async function start(shell: Shell, env: Env): Promise<void> {
    shell.program ??= shell.run
      .slotDir(shell.pane)
      .then((cwd) => shell.screen.run({ program: env.SHELL || '/bin/sh', args: [], cwd, env }))
    const program = await shell.program.catch((error: unknown) => {
      shell.program = null
      throw error
    })
    const started = shell.program
    void program.exited.then(() => {
      if (shell.program !== started) return
      shell.program = null
      shell.screen.print('\x1b[2mThe shell has ended. Press Enter for a new one.\x1b[0m\n')
    })
  }

  // The slot of a slice that is over goes to another, where this shell's edits would be taken for that agent's.
  session.onChange(() => {
    for (const shell of shells) {
      const driven = session.driven().some(({ run }) => run === shell.run)
      const over = !driven || isPaneOver(shell.run, shell.pane)
      if (!driven || (over && !shell.wasOver))
        void shell.program?.then(
          (program) => program.kill('SIGHUP'),
          () => undefined,
        )
      if (!driven) shells.delete(shell)
      shell.wasOver = over
    }
  })

  return async (pane) => {
    const run = session.run()
    const { env } = session.repo()
    const shell = [...shells].find((each) => each.run === run && each.pane === pane) ?? {
      run,
      pane,
      screen: openScreen(logFile(run.dir, `${pane}.shell`)),
      program: null,
      wasOver: isPaneOver(run, pane),
    }
    shells.add(shell)
    await start(shell, env)
    return {
      ...shell.screen,
      type(data) {
        if (shell.program) shell.screen.type(data)
        else if (data === '\r') start(shell, env).catch((error: unknown) => shell.screen.print(`${messageOf(error)}\n`))
      },
    }
  }
}
