import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import type { CommandAgent } from '../contract/plan'
import { ADAPTERS } from './adapters'
import { NO_ANSWER_IN_TIME, runHeadless } from './headless'
import { preparePrompt } from './supervisor'
import type { AgentAnswer, AgentQuestion } from './types'
import { priced } from './usage'

async function askCommand(question: AgentQuestion, agent: CommandAgent): Promise<AgentAnswer> {
  const resultFile = join(question.privateDir, 'result')
  rmSync(resultFile, { force: true })
  const env = { ...preparePrompt(question), SHEAF_ROLE: question.role, SHEAF_RESULT_FILE: resultFile }
  const { code, output, timedOut } = await runHeadless(question, agent.command, [], env)
  if (timedOut) return NO_ANSWER_IN_TIME
  return { type: 'command', code, output, result: existsSync(resultFile) ? readFileSync(resultFile, 'utf8') : null }
}

/** Rejects only on abort. The caller validates the answer, since not every CLI holds its model to the schema. */
export async function askAgent(question: AgentQuestion): Promise<AgentAnswer> {
  const { agent } = question
  if (!('use' in agent)) return askCommand(question, agent)
  const answer = await ADAPTERS[agent.use].ask(question, agent)
  return answer.type !== 'command' && answer.usage ? { ...answer, usage: priced(answer.usage, agent) } : answer
}
