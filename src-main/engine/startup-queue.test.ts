import { expect, test } from 'vitest'
import type { AgentChoice } from '../contract/plan'
import { startupQueue } from './startup-queue'

test('a turn that is called off does not wait for the dialog of the agent ahead of it', async () => {
  const queue = startupQueue()
  const agent = { use: 'claude' } as AgentChoice
  const stop = new AbortController()
  void queue.pass(agent, new AbortController().signal, () => new Promise(() => {}))
  const behind = queue.pass(agent, stop.signal, async () => stop.signal.aborted)
  stop.abort()
  expect(await behind).toBe(true)
})
