import type { RunView, SliceView } from '../contract/run'

/** One reason to tell the person something. It is told once, for as long as its key stays. */
export interface Alert {
  key: string
  slice: string | null
  kind: 'run' | 'needs-you' | 'ready' | 'landed'
  title: string
  body: string
}

const NAMED_IN_BURST = 4

function sliceAlerts(slice: SliceView, run: RunView): Alert[] {
  const alert = (kind: Alert['kind'], title: string, body: string, candidate = 0): Alert => ({
    key: JSON.stringify([slice.id, candidate, title, body]),
    slice: slice.id,
    kind,
    title: `${slice.id} ${title}`,
    body,
  })
  const asking = slice.candidates.flatMap(({ attention, number }) =>
    attention
      ? alert('needs-you', attention.kind === 'stuck' ? 'is stuck' : 'needs you', attention.message, number)
      : [],
  )
  if (asking.length > 0) return asking
  if (slice.state === 'needs-you')
    return [alert('needs-you', 'needs you', slice.reason ?? 'It cannot go on by itself.')]
  if (slice.state === 'landed' && run.land === 'auto') return [alert('landed', 'landed', `It is on ${run.branch}.`)]
  if (slice.state !== 'ready' || run.land === 'auto') return []
  if (slice.chosen === null) return [alert('ready', 'has candidates to compare', 'They have all finished. Pick one.')]
  const evidence = slice.verdict === 'passed' ? 'its checks passed' : 'nothing proves the change'
  return [alert('ready', 'is ready to commit', `The agent finished, and ${evidence}.`)]
}

function runAlerts(run: RunView): Alert[] {
  const alert = (title: string, body: string): Alert[] => [
    { key: JSON.stringify([title, body]), slice: null, kind: 'run', title: `${run.title} ${title}`, body },
  ]
  if (run.state === 'finished') {
    const landed = run.slices.filter((slice) => slice.state === 'landed').length
    const suite = run.suite === 'failed' ? ' The suite fails.' : ''
    return alert('is finished', `${landed} of ${run.slices.length} slices landed.${suite}`)
  }
  // The person made the first two, and the pane with a start-up dialog speaks for itself.
  if (!run.pause || ['person', 'stopped', 'startup'].includes(run.pause.kind)) return []
  return alert('is paused', run.pause.message)
}

export function alertsOf(run: RunView): Alert[] {
  return [...runAlerts(run), ...run.slices.flatMap((slice) => sliceAlerts(slice, run))]
}

/** One message for a burst. A click opens the slice that matters most. */
export function mergeAlerts(alerts: readonly Alert[]): Pick<Alert, 'slice' | 'title' | 'body'> | null {
  const ofKind = (kind: Alert['kind']): Alert[] => alerts.filter((alert) => alert.kind === kind)
  const sorted = [...ofKind('run'), ...ofKind('needs-you'), ...ofKind('ready'), ...ofKind('landed')]
  const [first] = sorted
  if (!first || sorted.length === 1) return first ?? null
  const count = (kind: Alert['kind'], one: string, many = one): string[] => {
    const { size } = new Set(ofKind(kind).map((alert) => alert.slice))
    return size === 0 ? [] : [size === 1 ? `1 slice ${one}` : `${size} slices ${many}`]
  }
  const counts = [...count('needs-you', 'needs you', 'need you'), ...count('ready', 'is ready', 'are ready')]
  const lines = sorted.slice(0, NAMED_IN_BURST).map((alert) => {
    if (alert.kind === 'run') return alert.body
    return alert.kind === 'needs-you' ? `${alert.title}: ${alert.body}` : alert.title
  })
  if (sorted.length > NAMED_IN_BURST) lines.push(`and ${sorted.length - NAMED_IN_BURST} more`)
  const title = first.kind === 'run' ? first.title : [...counts, ...count('landed', 'landed')].join(', ')
  return { slice: first.slice, title, body: lines.join('\n') }
}
