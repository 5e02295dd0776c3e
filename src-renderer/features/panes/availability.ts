import { isOver } from '../../../src-main/contract/activity'
import type { SliceView } from '../../../src-main/contract/run'
import { awaitsPick, candidateOf, statusOf } from './status'

export const READ_ONLY = 'Another process owns this run'

/** For each action on a slice, why it does not apply now, or null if it does. */
export function whyNot(slice: SliceView) {
  const { state } = slice
  const now = `It is ${state === 'needs-you' ? 'waiting for you' : state}`
  const unless = (applies: boolean, reason = now): string | null => (applies ? null : reason)
  const pick = unless(!awaitsPick(slice), 'Pick a candidate first')
  const started = unless(candidateOf(slice).start !== null, 'It has not started')
  const stopped = state === 'ready' || state === 'needs-you'
  return {
    commit:
      pick ?? unless(state === 'ready', state === 'needs-you' ? 'It has not passed. Retry it, or accept it' : now),
    retry: unless(state !== 'waiting' && state !== 'landing' && state !== 'dropped'),
    accept: pick ?? unless(state === 'needs-you', state === 'ready' ? 'It is ready: commit it' : now),
    check: started ?? unless(stopped || state === 'working'),
    start: unless(state === 'waiting', 'It has started already'),
    rerun: unless(stopped || isOver(slice), `Wait until it is no longer ${statusOf(slice).group.toLowerCase()}`),
    slot: started,
    drop: unless(state !== 'dropped', 'It is dropped already'),
    restore: unless(state === 'dropped', 'It is not dropped. Earlier attempts are under History'),
  }
}

export const canCommitAsPassed = (slice: SliceView): boolean =>
  slice.state === 'ready' && slice.verdict === 'passed' && !awaitsPick(slice)
