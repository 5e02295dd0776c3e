import { commentText, isOpen } from '../contract/comments'
import { flagText } from '../contract/flags'
import { plural } from '../contract/format'
import { someOf } from '../core/plain-text'
import type { StoredRun } from '../engine/types'
import type { GitPlace } from '../git/runner'
import { branchChanges, patternsOf } from './branch'

/** Warnings that were about starting the run, and say nothing of its result. */
const SPENT =
  'agent-missing budget-unenforced coupled cycle env-files grouped many-slices new-paths no-agent no-description one-slice overlap serial single-package uncommitted'.split(
    ' ',
  )

/** What a person has yet to look at, or has said, about these slices. */
export async function reviewCautions(
  repo: GitPlace,
  { view, plan }: StoredRun,
  ids: readonly string[],
): Promise<string[]> {
  const slices = view.slices.filter(({ id }) => ids.includes(id))
  const groups = await patternsOf(repo, await branchChanges(repo, { ...view, slices }, true))
  const unread = groups.filter(({ id }) => !view.reviewed.includes(id)).map(({ summary }) => summary)
  return [
    ...slices.flatMap(({ id, comments }) => comments.filter(isOpen).map((comment) => `${id}: ${commentText(comment)}`)),
    ...slices.flatMap(({ id, flags }) => flags.map((flag) => `Flag on ${id}, ${flag.code}: ${flagText(flag)}`)),
    ...(unread.length > 0 ? [`${plural(unread.length, 'pattern')} not reviewed: ${someOf(unread, 3, '; ')}`] : []),
    ...plan.warnings
      .filter(({ code, slice }) => !SPENT.includes(code) && (slice === undefined || ids.includes(slice)))
      .map(({ message }) => `The plan warned: ${message}`),
  ]
}
