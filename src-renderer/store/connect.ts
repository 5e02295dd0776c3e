import type { SessionView } from '../../src-main/contract/ipc/events'
import { listen, request } from '../bridge'
import { closeDialog } from './dialogs'
import { openPane, useNavigation } from './navigation'
import { usePreferences } from './preferences'
import { showProblem } from './problems'
import { applyUpdate, useSession } from './session'

function showSession(session: SessionView): void {
  const place = JSON.stringify([session.repo?.root, session.run?.name, session.run?.startedAt])
  if (place !== useNavigation.getState().place) {
    const screen = session.run ? 'run' : session.repo ? 'plan' : 'home'
    useNavigation.setState({ place, screen, slice: null, candidate: null, tab: 'terminal' })
    closeDialog()
    showProblem(null)
  }
  useSession.setState({ ...session, loaded: true })
}

/** Fills the stores from the main process, and keeps them current. */
export async function connect(): Promise<void> {
  const start = await request('window.start')
  usePreferences.setState(start.preferences)
  showSession(start.session)
  showProblem(start.problem)
  if (start.slice !== null) openPane(start.slice)
  listen('session.changed', showSession)
  listen('run.updated', applyUpdate)
  listen('pane.open', ({ slice }) => openPane(slice))
  listen('problem.show', showProblem)
}
