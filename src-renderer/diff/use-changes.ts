import { useEffect } from 'react'
import type { Changes } from '../../src-main/contract/review'
import type { CandidateView } from '../../src-main/contract/run'
import { request } from '../bridge'
import { type Answer, useAnswer, useOnWindowFocus } from './use-answer'

const LIVE_PAUSE_MS = 1000

/** What each candidate has changed, by pane, kept current while agents are at work. */
export function useChanges(candidates: readonly CandidateView[]): Answer<Map<string, Changes | null>> {
  const key = JSON.stringify(candidates.map(({ pane, start, snapshot, activity }) => [pane, start, snapshot, activity]))
  const answer = useAnswer(key, async () => {
    const read = async ({ pane }: CandidateView) => [pane, await request('diff.changes', { pane })] as const
    return new Map(await Promise.all(candidates.map(read)))
  })
  const { refresh, value, problem } = answer
  const live = candidates.some((candidate) => candidate.activity === 'working')
  // The pause starts when an answer arrives, so a large repository is never asked faster than it can answer.
  useEffect(() => {
    if (!live) return
    const timer = setTimeout(() => void refresh(), LIVE_PAUSE_MS)
    return () => clearTimeout(timer)
  }, [live, refresh, value, problem])
  useOnWindowFocus(refresh)
  return answer
}
