import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { z } from 'zod'
import type { KnownAgent } from '../../contract/plan'
import type { Usage } from '../../contract/run'
import { type Env, configHomeOf, homeOf } from '../../system/paths'
import { answerIn, failureOf, rowsIn, withSchemaInPrompt } from '../answer'
import { askCli } from '../headless'
import { serverRoot } from '../local'
import type { Adapter, Tui, TuiContext } from '../tui/adapter'
import { followLines, parseAs } from '../tui/json-lines'
import { dialogAmong } from '../tui/startup'
import type { AgentAnswer, AgentQuestion } from '../types'
import { sumUsage } from '../usage'

const TITLE = 'OpenCode'
/** It retries a rate limit or an outage for ever, so Sheaf decides when that has become trouble. */
const MOST_RETRIES = 3
const LONGEST_RETRY_MS = 60_000
const NO_PROVIDER = /Connect a provider +esc/

/** Its events are otherwise served only over HTTP. Only the first process reports, not one that the agent starts. */
const PLUGIN = `
import { appendFileSync } from 'node:fs'
export const Sheaf = async () => {
  if ((process.env.SHEAF_OPENCODE_PID ??= String(process.pid)) !== String(process.pid)) return {}
  const write = (event) => appendFileSync(new URL('events', import.meta.url), JSON.stringify(event) + '\\n')
  const wanted = /^(session\\.(created|status|error)|permission\\.|question\\.)/
  const said = (by, sessionID, parts) => {
    const texts = parts.filter((part) => part.type === 'text' && !part.synthetic).map((part) => part.text)
    write({ type: 'said.' + by, properties: { sessionID, text: texts.join('\\n') } })
  }
  write({ type: 'loaded', properties: {} })
  return {
    async event({ event }) {
      const { part } = event.properties ?? {}
      if (wanted.test(event.type) || part?.type === 'step-finish') write(event)
      if (part?.type === 'text' && part.time?.end) said('agent', part.sessionID, [part])
    },
    async 'chat.message'({ sessionID }, { parts }) {
      said('person', sessionID, parts)
    },
  }
}
`

const Step = z.object({
  id: z.string(),
  cost: z.number(),
  tokens: z.object({
    input: z.number(),
    output: z.number(),
    reasoning: z.number(),
    cache: z.object({ read: z.number(), write: z.number() }),
  }),
})
const Failure = z.object({
  name: z.string(),
  data: z.object({ message: z.string().optional(), statusCode: z.number().optional() }).optional(),
})

const Event = z.object({
  type: z.string(),
  properties: z.object({
    sessionID: z.string().optional(),
    info: z.object({ parentID: z.string().optional() }).optional(),
    part: Step.optional(),
    text: z.string().optional(),
    status: z
      .object({ type: z.string(), attempt: z.number(), message: z.string(), next: z.number() })
      .partial()
      .optional(),
    error: Failure.optional(),
    permission: z.string().optional(),
    patterns: z.array(z.string()).optional(),
    questions: z.array(z.object({ question: z.string() })).optional(),
  }),
})

const Section = z.record(z.string(), z.unknown()).optional()
const Config = z.looseObject({ plugin: z.array(z.unknown()).optional(), agent: Section, provider: Section })

/** It gives a cost of zero for a model whose price it does not know. */
function usageOf({ tokens: { input, output, reasoning, cache }, cost }: z.infer<typeof Step>): Usage {
  return { input: input + cache.write, output: output + reasoning, cached: cache.read, usd: cost || null }
}

function describeFailure({ name, data }: z.infer<typeof Failure>): string {
  return [data?.statusCode, data?.message ?? name].filter(Boolean).join(' ')
}

function envFor({ local, model }: KnownAgent, own: Env, more: { plugin?: string[]; agent?: object }): Env {
  const users = parseAs(Config, own.OPENCODE_CONFIG_CONTENT ?? '') ?? {}
  const server =
    local === null
      ? null
      : {
          'sheaf-local': {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${serverRoot(local)}/v1` },
            models: { [model ?? '']: {} },
          },
        }
  const config = {
    ...users,
    plugin: [...(users.plugin ?? []), ...(more.plugin ?? [])],
    // A title is a request that it does not count.
    agent: { ...users.agent, title: { disable: true }, ...more.agent },
    provider: { ...users.provider, ...server },
  }
  return { OPENCODE_CONFIG_CONTENT: JSON.stringify(config), OPENCODE_DISABLE_AUTOUPDATE: '1' }
}

function argsFor({ local, model, args }: KnownAgent): string[] {
  return [...(model ? [`--model=${local ? 'sheaf-local/' : ''}${model}`] : []), ...args]
}

function tui({ launch, agent, channel, report }: TuiContext): Tui {
  let session = launch.resume
  let loaded = false
  /** It says "busy" at every step, and also between the retries of a turn that Sheaf has given up on. */
  let busy = false
  let reply: string | undefined

  const readEvents = followLines(Event, ({ type, properties: event }) => {
    if (type === 'loaded') loaded = true
    if (type === 'session.created' && !event.info?.parentID) session = event.sessionID ?? null
    if (event.part) report.spent(event.part.id, usageOf(event.part))
    if (type === 'permission.asked') report.waiting(`Asks to use ${event.permission}: ${event.patterns?.join(', ')}`)
    if (type === 'question.asked') report.waiting(event.questions?.[0]?.question ?? 'Asks a question')
    if (type.endsWith('.replied')) report.moving()
    const { type: status, attempt = 0, next = 0, message = 'the request failed' } = event.status ?? {}
    if (status === 'retry' && (attempt > MOST_RETRIES || next - Date.now() > LONGEST_RETRY_MS)) report.failed(message)
    // Subagents have sessions of their own.
    if (!session || event.sessionID !== session) return
    if (type === 'said.person') report.said('person', event.text)
    if (type === 'said.agent') reply = event.text
    if (event.error?.name === 'MessageAbortedError') report.interrupted()
    // After an overflow it compacts the conversation and goes on.
    else if (event.error && event.error.name !== 'ContextOverflowError') report.failed(describeFailure(event.error))
    else if (status === 'idle') {
      busy = false
      report.said('agent', reply)
      reply = undefined
      report.finished()
    } else if (status === 'busy' && !busy) {
      busy = true
      report.conversation(session)
      report.turnStarted()
    }
  })

  const plugin = [pathToFileURL(channel.write('plugin.mjs', PLUGIN)).href]
  return {
    args: [...(launch.resume ? ['--session', launch.resume] : []), ...argsFor(agent)],
    env: envFor(agent, launch.env, { plugin }),
    poll: () => readEvents(join(channel.dir, 'events')),
    showsInput: (screen) => loaded && /┃ +\S+ · .*\n *╹▀▀▀/.test(screen) && !NO_PROVIDER.test(screen),
    startupDialog: dialogAmong([[NO_PROVIDER, 'connect a provider']]),
  }
}

async function ask(question: AgentQuestion, agent: KnownAgent): Promise<AgentAnswer> {
  const permission = { '*': 'deny', read: 'allow', grep: 'allow', glob: 'allow', list: 'allow' }
  const env = {
    ...envFor(agent, question.env, { agent: { 'sheaf-reader': { mode: 'primary', permission } } }),
    // The repository's own plugins would run.
    OPENCODE_DISABLE_PROJECT_CONFIG: '1',
  }
  const args = ['run', ...argsFor(agent), '--format', 'json', '--agent', 'sheaf-reader']
  return askCli(withSchemaInPrompt(question), ['opencode', ...args], env, ({ code, stdout, output }) => {
    const [failure] = rowsIn(z.object({ error: Failure }), stdout)
    if (failure || code !== 0) return failureOf(TITLE, failure ? describeFailure(failure.error) : output)
    const texts = rowsIn(z.object({ type: z.literal('text'), part: z.object({ text: z.string() }) }), stdout)
    const steps = rowsIn(z.object({ part: Step }), stdout)
    return answerIn(texts.at(-1)?.part.text ?? '', sumUsage(steps.map(({ part }) => usageOf(part))))
  })
}

export const opencode: Adapter = {
  title: TITLE,
  state: (env) =>
    [
      configHomeOf(env),
      env.XDG_DATA_HOME || join(homeOf(env), '.local/share'),
      env.XDG_STATE_HOME || join(homeOf(env), '.local/state'),
    ].map((dir) => join(dir, 'opencode')),
  tui,
  ask,
}
