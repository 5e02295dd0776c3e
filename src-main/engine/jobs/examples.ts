import { landedChange, leadOf, plannedSlice, verdictOf } from '../../core/run/lookup'
import type { Slice } from '../../core/run/state'
import { patchBetween } from '../../git/changes'
import type { Repo } from '../../git/repository'
import { recentAnswers } from '../../system/recent'
import type { Needs } from '../services'

const EXAMPLES = 3
const EXAMPLE_LENGTH = 3000

/** Most slices are shown the same few. */
const recentPatches = recentAnswers<string>(4 * EXAMPLES)

async function patchOf(repo: Repo, parent: string, commit: string): Promise<string> {
  const whole = (await patchBetween(repo, parent, commit)).toString()
  return whole.slice(0, whole.length > EXAMPLE_LENGTH ? whole.lastIndexOf('\n', EXAMPLE_LENGTH) + 1 : undefined)
}

/** Clean passes of this run: those that a person has read first, then those that are most like this slice, then the smallest. */
export async function examplesFor(
  { repo, ledger }: Needs<'repo' | 'ledger'>,
  id: string,
): Promise<{ slice: string; patch: string }[]> {
  const { plan, slices, progress } = ledger.state()
  if (!plan.settings.examples || progress.correctionsDue !== null) return []
  const { after } = plannedSlice(plan, id)
  const rankOf = (slice: Slice): number => {
    const { added = 0, removed = 0 } = leadOf(slice)?.result?.size ?? {}
    return (slice.delivery.wasRead ? 0 : 2e6) + (after.includes(slice.id) ? 1e6 : 0) + Math.min(added + removed, 1e5)
  }
  const chosen = slices
    .filter(
      (slice) => slice.id !== id && slice.stage === 'landed' && verdictOf(slice) === 'passed' && !slice.review.waived,
    )
    .filter((slice) => landedChange(slice).length > 0 && slice.comments.every(({ state }) => state === 'resolved'))
    .sort((a, b) => rankOf(a) - rankOf(b))
    .slice(0, EXAMPLES)
  return Promise.all(
    chosen.flatMap((slice) =>
      landedChange(slice).map(async ({ parent, commit }) => ({
        slice: slice.id,
        patch: await recentPatches(commit, () => patchOf(repo, parent, commit)),
      })),
    ),
  )
}
