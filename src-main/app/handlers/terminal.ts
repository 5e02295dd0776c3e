import type { terminalRequests } from '../../contract/ipc/terminal'
import { refuse } from '../../contract/problem'
import type { Screen, Viewer } from '../../terminal/types'
import { openInEditor } from '../editor'
import { followLog } from '../follow-log'
import { type Pacer, createPacer } from '../pacing'
import type { Context, Handlers } from './context'

/** The size at which the command line runs its agents. */
const UNWATCHED_SIZE = { cols: 120, rows: 36 }

interface Watch {
  pacer: Pacer
  /** Absent while attaching, and for a run that another process owns. */
  screen?: Screen
  viewer?: Pick<Viewer, 'acknowledge' | 'detach'>
}

export function terminalHandlers({ session, window }: Context): Handlers<typeof terminalRequests> {
  const watches = new Map<string, Watch>()
  let shells: Promise<(pane: string) => Promise<Screen>> | undefined

  function detach(id: string): void {
    watches.get(id)?.pacer.stop()
    watches.get(id)?.viewer?.detach()
    watches.delete(id)
  }
  window.onPageGone(() => [...watches.keys()].forEach(detach))

  function requirePane(pane: string): void {
    if (session.stored().view.slices.some((slice) => slice.candidates.some((each) => each.pane === pane))) return
    refuse('no-pane', `This run has no pane called ${pane}.`, 'Choose a slice from the list.')
  }

  async function shellOf(pane: string): Promise<Screen> {
    shells ??= import('../slot-shells').then(({ createShells }) => createShells(session))
    return (await shells)(pane)
  }

  async function follow(pane: string, onData: Pacer['add']): Promise<Viewer> {
    const { logFile } = await import('../../engine/store')
    const { replay, stop } = followLog(logFile(session.stored().dir, pane), onData)
    return { replay, size: UNWATCHED_SIZE, acknowledge: () => undefined, detach: stop }
  }

  return {
    async 'terminal.attach'({ viewer: id, pane, shell, size }) {
      requirePane(pane)
      detach(id)
      const pacer = createPacer(size === null, (bytes) => window.send('terminal.data', { viewer: id, bytes }))
      const watch: Watch = { pacer }
      watches.set(id, watch)
      if (shell) watch.screen = await shellOf(pane)
      else if (!session.view().readOnly) watch.screen = session.run().screen(pane)
      if (size) watch.screen?.resize(size)
      const viewer = await (watch.screen?.attach(pacer.add, { brief: size === null }) ?? follow(pane, pacer.add))
      watch.viewer = viewer
      // The page has moved on in the meantime.
      if (watches.get(id) !== watch) viewer.detach()
      return { replay: new Uint8Array(viewer.replay), size: size ?? viewer.size }
    },
    'terminal.detach': ({ viewer }) => detach(viewer),
    'terminal.drawn': ({ viewer, bytes }) => watches.get(viewer)?.viewer?.acknowledge(bytes),
    'terminal.type'({ viewer, data }) {
      watches.get(viewer)?.pacer.expectEcho()
      watches.get(viewer)?.screen?.type(data)
    },
    'terminal.resize': ({ viewer, size }) => watches.get(viewer)?.screen?.resize(size),
    async 'slot.edit'({ pane }) {
      requirePane(pane)
      await openInEditor(await session.run().slotDir(pane), session.repo().env)
    },
  }
}
