import type { FileChange } from '../../src-main/contract/checks'
import type { Comment } from './comments'
import { type Keep, setKept, useKept } from './kept'

/** A hand edit that is not in the slot yet. It stays on the version that it began from, whatever the agent does. */
export interface Draft {
  change: FileChange
  /** Null while it reads as that version does. */
  text: string | null
}

const NONE: never[] = []

export const useDrafts = (pane: string): [Draft[], Keep<Draft[]>] => useKept<Draft[]>(`drafts ${pane}`, NONE)

export const useComments = (pane: string): [Comment[], Keep<Comment[]>] => useKept<Comment[]>(`comments ${pane}`, NONE)

export const useShownFile = (pane: string): string => useKept(`file ${pane}`, '')[0]

export const showFile = (pane: string, path: string): void => setKept(`file ${pane}`, path)

/** Why the pane should not be committed yet: the commit would leave out what the person typed. */
export function useUnsavedEdit(pane: string): string | null {
  const [drafts] = useDrafts(pane)
  const unsaved = drafts.find((draft) => draft.text !== null)
  return unsaved ? `Save or discard your edit to ${unsaved.change.path} first` : null
}
