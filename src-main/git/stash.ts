import { type GitPlace, gitText } from './runner'

export interface StashEntry {
  id: string
  message: string
}

/** Newest first. */
export async function stashEntries(place: GitPlace): Promise<StashEntry[]> {
  const listing = await gitText(place, ['log', '-g', '--format=%H %gs', 'refs/stash', '--'], { expect: [128] })
  return [...listing.matchAll(/^([0-9a-f]{40,64}) (.*)$/gm)].map(([, id = '', message = '']) => ({ id, message }))
}

/** Those of `earlier` that have left the stash. */
export async function goneFromStash(place: GitPlace, earlier: readonly StashEntry[]): Promise<StashEntry[]> {
  const now = earlier.length > 0 ? await stashEntries(place) : []
  return earlier.filter(({ id }) => !now.some((entry) => entry.id === id))
}
