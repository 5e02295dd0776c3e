import { execFileSync } from 'node:child_process'

/** Only Linux has a notification daemon that a test can ask. */
export const HAS_DAEMON = process.platform === 'linux'

const dunst = (...args: string[]) => execFileSync('dunstctl', args, { encoding: 'utf8' })

function history() {
  dunst('close-all')
  const entries: Record<string, { data: string }>[] = JSON.parse(dunst('history')).data[0]
  return entries
    .map((entry) => ({ id: Number(entry.id.data), title: entry.summary.data, body: entry.body.data }))
    .sort((a, b) => a.id - b.id)
}

/** What the real daemon of scripts/desktop.sh is sent from now on. */
export function watchNotifications() {
  const before = history().at(-1)?.id ?? 0
  return {
    /** Closes those that are on the screen, since the daemon lists only closed ones. */
    received: () => history().filter(({ id }) => id > before),
    onScreen: () => Number(dunst('count', 'displayed')),
    click: () => dunst('action', '0'),
  }
}
