import { messageOf, refuse } from '../../contract/problem'
import type { Amendment } from '../../contract/run'
import type { Command, Report } from './events'
import { failure } from './judge'
import { afterAttempt } from './ladder'
import { attemptOf, failedAmong, isBeingFixed, leadOf, sliceOf } from './lookup'
import { closeAttempt, queueCheck, reopen } from './moves'
import type { RunState } from './state'

export const isEnforced = ({ forbid, rejects }: Amendment): boolean => forbid !== null || rejects !== null

function requireRegex(source: string): void {
  try {
    if (new RegExp(source).test('')) refuse('bad-regex', 'It matches an empty line, and so every line.', '')
  } catch (error) {
    const why = messageOf(error).split(': ').at(-1)
    refuse(
      'bad-regex',
      `${source} cannot be forbidden. ${why}`,
      'Put a backslash before punctuation that is meant literally.',
    )
  }
}

/** Those that failed only by a rule which has since changed get another look. */
function checkCorrectedAgain(run: RunState): void {
  for (const slice of run.slices.filter(({ stage }) => stage === 'needs-you')) {
    const candidate = leadOf(slice)
    const failed = failedAmong(attemptOf(slice, candidate)?.checks ?? [])
    if (!candidate || failed.length === 0 || failed.some(({ name }) => name !== 'correction')) continue
    slice.epoch++
    queueCheck(run, slice, candidate)
  }
}

export function amend(run: RunState, { id, text, forbid, rejects }: Extract<Command, { type: 'amend' }>): void {
  const { progress } = run
  const old = id === undefined ? undefined : amendmentNumbered(run, id)
  if (forbid) requireRegex(forbid)
  const amendment: Amendment = {
    id: id ?? ++progress.amendmentCount,
    text: text?.trim() ?? old?.text ?? '',
    forbid: forbid === undefined ? (old?.forbid ?? null) : forbid || null,
    rejects: rejects ? { ...rejects, bySyntax: true } : (old?.rejects ?? null),
  }
  if (!amendment.text && !isEnforced(amendment))
    refuse('usage', 'The amendment says nothing.', 'Give a text, or a regex to forbid.')
  progress.amendments = old
    ? progress.amendments.map((each) => (each.id === id ? amendment : each))
    : [...progress.amendments, amendment]
  if (isEnforced(amendment)) progress.correctionsDue = ++progress.counter
  if (old && old.forbid !== amendment.forbid) checkCorrectedAgain(run)
}

function amendmentNumbered({ progress }: RunState, id: number): Amendment {
  return (
    progress.amendments.find((each) => each.id === id) ??
    refuse('unknown-amendment', `This run has no amendment ${id}.`, '`sheaf amend` lists them.')
  )
}

export function withdraw(run: RunState, id: number): void {
  amendmentNumbered(run, id)
  run.progress.amendments = run.progress.amendments.filter((each) => each.id !== id)
  if (!run.progress.amendments.some(isEnforced)) for (const slice of run.slices) slice.requests.mustMend = false
  checkCorrectedAgain(run)
}

/** Results that were at rest, landed ones included, and break a correction. Each gets the whole ladder for that. */
export function afterCorrections(run: RunState, { broken }: Extract<Report, { type: 'corrections-checked' }>): void {
  run.progress.correctionsDue = null
  for (const { slice: id, candidate: number, commit, check, isLanded } of broken) {
    const slice = sliceOf(run, id)
    const candidate = slice.work.candidates[number - 1]
    if (isLanded && (slice.stage === 'landed' || isBeingFixed(slice))) slice.requests.mustMend = true
    if (candidate?.phase !== 'idle' || candidate.result?.commit !== commit || slice.stage === 'dropped') continue
    const others = attemptOf(slice, candidate)?.checks.filter(({ name }) => name !== 'correction') ?? []
    const outcome = failure('failed', [check, ...others])
    if (slice.work.chosen !== null && slice.work.chosen !== number) {
      closeAttempt(run, slice, candidate, outcome)
      continue
    }
    slice.epoch++
    slice.work.rungsSpent = 0
    reopen(run, slice)
    afterAttempt(run, slice, candidate, outcome)
  }
}
