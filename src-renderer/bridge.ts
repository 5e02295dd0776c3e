import type { Answer, Bridge, Input, RequestName } from '../src-main/contract/ipc'
import type { Events } from '../src-main/contract/ipc/events'
import { ProblemError } from '../src-main/contract/problem'

declare global {
  interface Window {
    sheaf: Bridge
  }
}

export const platform = window.sheaf.platform

/** Asks the main process. A refusal rejects with a ProblemError. */
export async function request<Name extends RequestName>(
  name: Name,
  ...input: undefined extends Input<Name> ? [] : [Input<Name>]
): Promise<Answer<Name>> {
  const reply = await window.sheaf.request(name, input[0])
  if ('problem' in reply) throw new ProblemError(reply.problem)
  return reply.value
}

/** Returns the way to stop listening. */
export function listen<Name extends keyof Events>(name: Name, listener: (payload: Events[Name]) => void): () => void {
  return window.sheaf.on(name, listener)
}
