import { z } from 'zod'
import { type Reply, type RequestName, requests } from '../../contract/ipc'
import { refuse, toProblem } from '../../contract/problem'
import type { Context, Handlers } from './context'
import { homeHandlers } from './home'
import { diffHandlers } from './diff'
import { finishHandlers } from './finish'
import { planHandlers } from './plan'
import { reviewHandlers } from './review'
import { runHandlers } from './run'
import { terminalHandlers } from './terminal'
import { windowHandlers } from './window'

const isRequest = (name: unknown): name is RequestName => typeof name === 'string' && Object.hasOwn(requests, name)

/** The one door from the page: it checks the name and the input, and turns any failure into a Problem. */
export function createAnswerer(context: Context): (name: unknown, input: unknown) => Promise<Reply<unknown>> {
  const handlers: Handlers<typeof requests> = {
    ...windowHandlers(context),
    ...homeHandlers(context),
    ...terminalHandlers(context),
    ...runHandlers(context),
    ...reviewHandlers(context),
    ...planHandlers(context),
    ...finishHandlers(context),
    ...diffHandlers(context),
  }
  return async (name, input) => {
    try {
      if (!isRequest(name)) refuse('bad-request', 'The page made a request that does not exist.', 'Reload the window.')
      const parsed = requests[name].input.safeParse(input)
      if (!parsed.success) {
        refuse('bad-request', `${name} was refused: ${z.prettifyError(parsed.error)}`, 'Correct it, then try again.')
      }
      return { value: await Reflect.apply(handlers[name], null, [parsed.data]) }
    } catch (error) {
      return { problem: toProblem(error) }
    }
  }
}
