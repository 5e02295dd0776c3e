import type { RunView } from '../contract/run'
import { type Alert, alertsOf, mergeAlerts } from './alerts'

/** Alerts that come within this time of the first are one notification. */
const BURST_MS = 1500
/** And a run sends no more than one in this time. */
const GAP_MS = 5000

interface NotifierOptions {
  /** Whether the person is looking at this slice, or at the run when it is null. */
  isInView(slice: string | null): boolean
  /** Returns the way to take the notification back. */
  show(message: Pick<Alert, 'slice' | 'title' | 'body'>): () => void
}

interface Notice {
  alerts: Alert[]
  takeBack(): void
}

const isOnlyProgress = (alerts: Alert[]): boolean => alerts.every((alert) => alert.kind === 'landed')

export interface Notifier {
  update(run: RunView): void
  stop(): void
}

/** Tells each reason of one run once. What was so already in `first` is not news. */
export function createNotifier(first: RunView, { isInView, show }: NotifierOptions): Notifier {
  let known = new Set(alertsOf(first).map((alert) => alert.key))
  let pending: Alert[] = []
  let shown: Notice[] = []
  let timer: NodeJS.Timeout | undefined
  let quietUntil = 0

  function withdraw(isOver: (alerts: Alert[]) => boolean): void {
    const over = shown.filter(({ alerts }) => isOver(alerts))
    shown = shown.filter((notice) => !over.includes(notice))
    for (const notice of over) notice.takeBack()
  }

  function tell(): void {
    const news = pending.filter((alert) => !isInView(alert.slice))
    const message = mergeAlerts(news)
    pending = []
    timer = undefined
    if (!message) return
    quietUntil = Date.now() + GAP_MS
    // Landing is for good, so its notifications would pile up by the hundred.
    withdraw((alerts) => isOnlyProgress(alerts.filter(({ key }) => known.has(key))))
    shown.push({ alerts: news, takeBack: show(message) })
  }

  return {
    update(run) {
      const alerts = alertsOf(run)
      const fresh = alerts.filter((alert) => !known.has(alert.key) && !isInView(alert.slice))
      known = new Set(alerts.map((alert) => alert.key))
      pending = [...pending.filter((alert) => known.has(alert.key)), ...fresh]
      withdraw((told) => !told.some(({ key }) => known.has(key)))
      if (pending.length > 0) timer ??= setTimeout(tell, Math.max(BURST_MS, quietUntil - Date.now()))
    },
    stop: () => clearTimeout(timer),
  }
}
