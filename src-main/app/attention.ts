import { app } from 'electron'
import { isOver, waitsForPerson } from '../contract/activity'
import type { Run } from '../engine/types'
import { showNotice } from './desktop-notice'
import { type Notifier, createNotifier } from './notifier'
import type { Driven, Session } from './session'
import type { Settings } from './settings'
import type { AppWindow } from './window'

/** Reaches the person outside the window: notifications, and the dock's progress and count. */
export interface Attention {
  watching(slice: string | null): void
  /** The slice of a notification that was clicked while there was no page, once. */
  takeClicked(): string | null
}

export function startAttention(session: Session, settings: Settings, window: AppWindow): Attention {
  const notifiers = new Map<Run, Notifier>()
  let watched: string | null = null
  let clicked: string | null = null
  let dock = ''

  function open({ repo, run }: Driven, slice: string | null): void {
    if (notifiers.has(run)) {
      if (!session.shows(run)) session.adopt(repo, run)
      if (!window.current()) clicked = slice
      else if (slice !== null) window.send('pane.open', { slice })
    }
    window.show()
  }

  const notifierOf = (driven: Driven): Notifier =>
    createNotifier(driven.run.view(), {
      isInView: (slice) =>
        session.shows(driven.run) && window.current()?.isFocused() === true && (slice === null || slice === watched),
      show: (message) =>
        settings.get().preferences.notifications
          ? showNotice(message, () => open(driven, message.slice))
          : () => undefined,
    })

  function updateDock(): void {
    const runs = [...notifiers.keys()].map((run) => run.view()).filter((run) => run.state !== 'finished')
    const slices = runs.flatMap((run) => run.slices)
    const waiting = runs.flatMap((run) => run.slices.filter((slice) => waitsForPerson(slice, run))).length
    const progress = slices.length > 0 ? slices.filter(isOver).length / slices.length : -1
    const next = `${waiting} ${progress} ${window.current()?.id}`
    if (next === dock) return
    dock = next
    app.setBadgeCount(waiting)
    window.current()?.setProgressBar(progress)
    // Most Linux taskbars have no badge, and all of them show the title.
    window.current()?.setTitle(waiting > 0 ? `(${waiting}) Sheaf` : 'Sheaf')
  }

  session.onChange(() => {
    const driven = session.driven()
    for (const [run, notifier] of notifiers) {
      if (driven.some((each) => each.run === run)) continue
      notifier.stop()
      notifiers.delete(run)
    }
    for (const each of driven) {
      const notifier = notifiers.get(each.run)
      if (notifier) notifier.update(each.run.view())
      else notifiers.set(each.run, notifierOf(each))
    }
    updateDock()
  })
  window.onPageGone(() => (watched = null))

  return {
    watching(slice) {
      watched = slice
      updateDock()
    },
    takeClicked() {
      const slice = clicked
      clicked = null
      return slice
    },
  }
}
