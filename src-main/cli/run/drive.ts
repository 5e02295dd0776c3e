import type { DriveMode, Run } from '../../engine/types'
import { type Cli, EXIT } from '../context'
import { paint } from '../text'
import { type Attachment, attach, startupDialogOf } from './attach'
import { CTRL_C, hasKeyboard, readKeys } from './keyboard'
import { openProgress } from './progress'

const REDRAW_MS = 100
const CLOCK_MS = 1000

export const driveMode = (cli: Cli): DriveMode => (cli.interactive && hasKeyboard() ? 'attachable' : 'unattended')

/** Shows a run on the terminal and takes keys for it, until the returned function is called. */
function watch(cli: Cli, run: Run): () => void {
  const attachable = driveMode(cli) === 'attachable'
  const progress = openProgress(cli, run.view())
  let attachment: Attachment | null = null
  let pending: NodeJS.Timeout | undefined

  function update(): void {
    pending = undefined
    const view = run.view()
    const dialog = attachable && !cli.interrupted() ? startupDialogOf(view) : null
    if (attachment && attachment.pane !== dialog?.pane) {
      attachment.detach()
      attachment = null
    }
    if (!dialog) {
      const stopping = `Saving the work so far and stopping.${attachable ? ' Ctrl+C again quits at once.' : ''}`
      progress.show(view, cli.interrupted() ? stopping : (view.pause?.message ?? null))
    } else if (!attachment) {
      progress.clear()
      cli.print([
        paint('yellow', `${dialog.agent} asks something before it starts. Answer it here, once for the run.`),
        '',
      ])
      attachment = attach(dialog.pane, run.screen(dialog.pane), cli.stream)
    }
  }

  function onKeys(keys: string): void {
    if (!keys.includes(CTRL_C)) return attachment?.type(keys)
    if (!cli.interrupted()) return cli.interrupt()
    // Like a crash, which the next `sheaf resume` recovers from.
    stop()
    process.exit(EXIT.interrupted)
  }

  const releaseKeys = attachable ? readKeys(onKeys) : null
  const unsubscribe = run.subscribe(() => (pending ??= setTimeout(update, REDRAW_MS)))
  const clock = cli.stream.isTTY ? setInterval(update, CLOCK_MS) : undefined
  cli.interruption().addEventListener('abort', update)
  update()

  function stop(): void {
    cli.interruption().removeEventListener('abort', update)
    unsubscribe()
    clearTimeout(pending)
    clearInterval(clock)
    if (attachment) attachment.detach()
    else update()
    progress.clear()
    releaseKeys?.()
  }
  return stop
}

/** Carries a run on until nothing can proceed or a person interrupts, then gives it up. */
export async function drive(cli: Cli, run: Run): Promise<void> {
  const signal = cli.interruption()
  const interrupted = new Promise((resolve) => (signal.aborted ? resolve(null) : (signal.onabort = resolve)))
  const stopWatching = watch(cli, run)
  try {
    await Promise.race([run.settled(), interrupted])
  } finally {
    await run.close().finally(stopWatching)
  }
}
