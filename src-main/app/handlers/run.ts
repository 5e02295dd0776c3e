import type { runRequests } from '../../contract/ipc/run'
import type { Context, Handlers } from './context'

export function runHandlers({ session, opening }: Context): Handlers<typeof runRequests> {
  return {
    async 'run.send'(command) {
      await session.run().send(command)
      session.flush()
    },
    'run.takeOver': () => opening.takeOver(),
    'run.leave': () => session.showRepo(session.repo()),
    'run.close': () => session.release(),
  }
}
