import { refuse } from '../contract/problem'
import { launchCommand } from './command'
import type { AgentLaunch, AgentSession } from './types'

/** Starts an agent in its pane. Signals may arrive before the promise resolves. */
export async function launchAgent(launch: AgentLaunch): Promise<AgentSession> {
  if ('use' in launch.agent) refuse('no-agent', `Sheaf cannot drive ${launch.agent.use} yet.`, 'Use a `command` agent.')
  return launchCommand(launch, launch.agent)
}
