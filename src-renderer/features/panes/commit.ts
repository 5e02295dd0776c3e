import { create } from 'zustand'
import { createJSONStorage, persist } from 'zustand/middleware'
import { refuse } from '../../../src-main/contract/problem'
import type { SliceView } from '../../../src-main/contract/run'
import { request } from '../../bridge'
import { unsavedEdit } from '../../diff/pane-notes'
import { useNavigation } from '../../store/navigation'
import { canCommitAsPassed } from './availability'

/** Commit messages that a person has edited. They outlast a change of pane and a reload. */
const useDrafts = create<Record<string, string>>()(
  persist(() => ({}), { name: 'drafts', storage: createJSONStorage(() => sessionStorage) }),
)

const keyOf = (slice: SliceView): string => useNavigation.getState().place + slice.id
const draftOf = (slice: SliceView): string | undefined => useDrafts.getState()[keyOf(slice)]

export function useMessage(slice: SliceView): [string, (message: string) => void] {
  const draft = useDrafts((drafts) => drafts[keyOf(slice)])
  return [draft ?? slice.message, (message) => useDrafts.setState({ [keyOf(slice)]: message })]
}

function requireSaved(slice: SliceView): void {
  const path = unsavedEdit(slice)
  if (path === undefined) return
  refuse(
    'unsaved-edit',
    `Your edit to ${path} is not saved, so ${slice.id} was not committed.`,
    'Save it or discard it, in the Diff tab.',
  )
}

/** A message that was emptied gives way to the plan's. */
export async function commit(slice: SliceView, type: 'commit' | 'accept' = 'commit'): Promise<void> {
  requireSaved(slice)
  return request('run.send', { type, slice: slice.id, message: draftOf(slice)?.trim() || undefined })
}

export async function commitAllPassed(slices: readonly SliceView[]): Promise<void> {
  const passed = slices.filter(canCommitAsPassed)
  passed.forEach(requireSaved)
  const edited = passed.filter((slice) => draftOf(slice) !== undefined)
  for (const slice of edited) await commit(slice)
  if (edited.length < passed.length) await request('run.send', { type: 'commit-all' })
}
