import { create } from 'zustand'

export interface Amendment {
  text: string
  /** The slices that are ticked to run again. */
  rerun: string[]
  onApplied?: () => void
}

export type OpenDialog =
  | { kind: 'palette'; group?: string }
  | { kind: 'keys' | 'stop' | 'close' | 'budget' | 'usage' | 'add-slice' }
  | { kind: 'message' | 'retry' | 'accept' | 'drop'; slice: string }
  | ({ kind: 'amend' } & Amendment)

export const useDialog = create<{ open: OpenDialog | null }>(() => ({ open: null }))

export const openDialog = (open: OpenDialog): void => useDialog.setState({ open })

export const closeDialog = (): void => useDialog.setState({ open: null })

export const openAmend = (amendment: Amendment): void => openDialog({ kind: 'amend', ...amendment })
