import { lstat } from 'node:fs/promises'
import { join } from 'node:path'
import { type GitPlace, gitFields } from '../git/runner'
import type { ScreenState } from '../terminal/types'

const REMEMBERED_SCREENS = 64

/** The screen without what a spinner changes: its symbols, and the numbers of a clock or a counter. */
function withoutAnimation(text: string): string {
  return text
    .replace(/\d[\d.,:]*(\s?(ms|[smhk%])\b)?/g, '0')
    .replace(/(?<!\.)\.{1,3}(?!\.)|[^\p{L}0.\n]/gu, '')
    .replace(/0+/g, '0')
}

/** Returns a judge of successive screens: true when one shows something that the recent ones did not. */
export function screenNovelty(): (state: ScreenState) => boolean {
  const seen = new Set<string>()
  let scrolls = 0
  return (state) => {
    // Numbers count on lines that scroll by, since a spinner stays in place.
    const forms = [withoutAnimation(state.text), ...(state.scrolls === scrolls ? [] : [state.text])]
    scrolls = state.scrolls
    const novel = forms.some((form) => !seen.has(form))
    for (const form of forms) seen.add(form)
    for (const old of seen) if (seen.size > REMEMBERED_SCREENS) seen.delete(old)
    return novel
  }
}

export interface FilesState {
  /** Changes when a file is edited, added or removed, or a commit is made. */
  fingerprint: string
  /** When a changed file was last written; 0 if there is none. */
  writtenAt: number
}

/** Null when git cannot tell, as in the middle of some of the agent's own commands. */
export async function readFilesState(place: GitPlace): Promise<FilesState | null> {
  const args = ['status', '--porcelain=v2', '--branch', '--no-ahead-behind', '--no-renames', '-uall', '-z']
  const entries = await gitFields(place, args).catch(() => null)
  if (!entries) return null
  const times = await Promise.all(
    entries.map(async (entry) => {
      const path = /^(?:\? |1 (?:\S+ ){7}|u (?:\S+ ){9})(.*)$/s.exec(entry)?.[1]
      return (path && (await lstat(join(place.cwd, path)).catch(() => null))?.ctimeMs) || 0
    }),
  )
  return { fingerprint: JSON.stringify([entries, times]), writtenAt: times.reduce((a, b) => Math.max(a, b), 0) }
}
