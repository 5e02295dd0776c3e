import type { RunView, SliceView } from './run'

/** Whether a slice goes no further until a person answers, decides or commits. */
export function waitsForPerson(slice: SliceView, run: Pick<RunView, 'land'>): boolean {
  return slice.attention !== null || slice.state === 'needs-you' || (slice.state === 'ready' && run.land === 'review')
}

export function isAtWork(slice: SliceView): boolean {
  return slice.candidates.some(({ activity }) => activity !== 'idle' && activity !== 'queued')
}

/** Whether stopping now would interrupt an agent, a check or a landing. */
export function isBusy(run: RunView): boolean {
  return run.gate.activity !== 'idle' || run.slices.some(isAtWork)
}

export const isOver = (slice: SliceView): boolean => slice.state === 'landed' || slice.state === 'dropped'
