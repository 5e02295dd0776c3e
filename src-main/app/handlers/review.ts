import type { reviewRequests } from '../../contract/ipc/review'
import type { Context, Handlers } from './context'

const branch = () => import('../../review/branch')

export function reviewHandlers({ session }: Context): Handlers<typeof reviewRequests> {
  return {
    'review.changes': async ({ ready }) => (await branch()).branchChanges(session.repo(), session.stored().view, ready),
    async 'review.patterns'({ ready }) {
      const { branchChanges, patternsOf } = await branch()
      const repo = session.repo()
      return patternsOf(repo, await branchChanges(repo, session.stored().view, ready))
    },
  }
}
