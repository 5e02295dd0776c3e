import { ADAPTERS } from './adapters'
import { launchCommand } from './command'
import { launchTui } from './tui/launch'
import type { AgentLaunch, AgentSession } from './types'

/** Starts an agent in its pane. Signals may arrive before the promise resolves. */
export function launchAgent(launch: AgentLaunch): Promise<AgentSession> {
  const { agent } = launch
  return 'use' in agent ? launchTui(launch, agent, ADAPTERS[agent.use]) : launchCommand(launch, agent)
}
