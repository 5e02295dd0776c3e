import { create } from 'zustand'
import { type Problem, toProblem } from '../../src-main/contract/problem'

const NOTE_MS = 3500

/** A problem stays until it is dismissed; a note goes by itself. */
export const useMessages = create<{ problem: Problem | null; note: string | null }>(() => ({
  problem: null,
  note: null,
}))

let noteTimer: number | undefined

export function showNote(note: string): void {
  useMessages.setState({ note })
  clearTimeout(noteTimer)
  noteTimer = window.setTimeout(() => useMessages.setState({ note: null }), NOTE_MS)
}

export function showProblem(problem: Problem | null): void {
  useMessages.setState({ problem })
}

/** True if the work succeeds. If it fails, its Problem is shown. */
export async function attempt(work: Promise<unknown>): Promise<boolean> {
  try {
    await work
    return true
  } catch (error) {
    showProblem(toProblem(error))
    return false
  }
}
