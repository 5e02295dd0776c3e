import { accessSync, constants, statSync } from 'node:fs'
import { isAbsolute, join } from 'node:path'
import { AGENT_NAMES, type AgentChoice, type AgentName } from '../contract/plan'
import { shellQuote } from '../core/shell'
import type { Env } from '../system/paths'
import { ADAPTERS } from './adapters'

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

export function findProgram(env: Env, name: string): string | undefined {
  const folders = (env.PATH ?? '').split(':').filter(isAbsolute)
  return folders.map((folder) => join(folder, name)).find(isProgram)
}

/** The agent CLIs on the PATH, in order of preference. It runs none of them. */
export function installedAgents(env: Env): AgentName[] {
  return AGENT_NAMES.filter((name) => findProgram(env, name))
}

/** What the agent may do without asking, as one sentence for the plan. */
export function permissionsOf(agent: AgentChoice): string {
  if (!('use' in agent)) return 'Runs with your own permissions, unconfined. Pushing with git is blocked.'
  const changed = agent.args.length > 0 ? ` The spec's arguments may change that: ${agent.args.join(' ')}.` : ''
  return `${ADAPTERS[agent.use].permissions}${changed} Pushing with git is blocked.`
}

/** What to run once, by hand, to get an agent past its start-up dialogs. */
export function startupCommand(agent: AgentChoice, repoRoot: string): string {
  return `cd ${shellQuote(repoRoot)} && ${'use' in agent ? agent.use : agent.command}`
}
