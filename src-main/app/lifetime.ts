import { app, dialog, powerSaveBlocker } from 'electron'
import { isAtWork, isBusy } from '../contract/activity'
import { showNotice } from './desktop-notice'
import type { Session } from './session'
import type { Settings } from './settings'
import type { AppWindow } from './window'

/** With no window and no work, the app stays this long, so that its last notification can still be clicked. */
const LINGER_MS = 5 * 60_000

/** The window is not the run: this decides when the app stays, asks and quits, and keeps the machine awake. */
export function governLifetime(session: Session, settings: Settings, window: AppWindow): void {
  const mac = process.platform === 'darwin'
  const views = () => session.driven().map(({ run }) => run.view())
  const busy = (): boolean => views().some(isBusy)
  let state: 'open' | 'asking' | 'closing' | 'closed' = 'open'
  let blocker: number | null = null
  let linger: NodeJS.Timeout | undefined

  session.onChange(() => {
    const working = busy()
    if (working) blocker ??= powerSaveBlocker.start('prevent-app-suspension')
    else if (blocker !== null) {
      powerSaveBlocker.stop(blocker)
      blocker = null
    }
    clearTimeout(linger)
    if (!mac && !working && !window.current()) linger = setTimeout(() => window.current() ?? app.quit(), LINGER_MS)

    const driving = session
      .driven()
      .filter(({ run }) => run.view().state === 'running')
      .map(({ repo, run }) => ({ root: repo.root, name: run.view().name }))
    if (JSON.stringify(driving) !== JSON.stringify(settings.get().driving)) settings.set({ driving })
  })

  async function close(): Promise<void> {
    if (state === 'closing' || state === 'closed') return
    state = 'closing'
    await session.closeAll()
    // Only a crash leaves runs to be taken up without being asked.
    settings.set({ driving: [] })
    state = 'closed'
    app.quit()
  }

  async function ask(): Promise<void> {
    state = 'asking'
    const count = views().flatMap((run) => run.slices.filter(isAtWork)).length
    const { response } = await dialog.showMessageBox({
      type: 'question',
      title: 'Quit Sheaf',
      message: count > 1 ? `${count} slices are still at work.` : 'The run is still at work.',
      detail: 'Quitting stops the agents and saves what they have written. You can resume the run later.',
      buttons: ['Stop and quit', 'Keep working'],
      defaultId: 1,
      cancelId: 1,
    })
    if (response === 0) await close()
    else if (state === 'asking') state = 'open'
  }

  app.on('before-quit', (event) => {
    if (state === 'closed') return
    event.preventDefault()
    if (state === 'open') void (busy() ? ask() : close())
  })
  // Nobody is there to answer a signal's question.
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => void close())
  app.on('window-all-closed', () => {
    if (mac || state !== 'open') return
    if (!busy()) return app.quit()
    showNotice({ title: 'The agents go on working', body: 'Click here, or start Sheaf again, to watch.' }, window.show)
  })
}
