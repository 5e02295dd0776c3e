import { join } from 'node:path'
import { parse as parseToml } from 'smol-toml'
import { z } from 'zod'
import type { KnownAgent } from '../../contract/plan'
import type { Usage } from '../../contract/run'
import { type Env, homeOf } from '../../system/paths'
import { answerIn, failureOf, rowsIn, withSchemaInPrompt } from '../answer'
import { askCli } from '../headless'
import { serverRoot } from '../local'
import { isTrusted, readSettings } from '../trust'
import type { Adapter, Tui, TuiContext } from '../tui/adapter'
import { followLines } from '../tui/json-lines'
import { dialogAmong } from '../tui/startup'
import type { AgentAnswer, AgentLaunch, AgentQuestion } from '../types'
import { sumUsage } from '../usage'
import { hookFlags } from './codex-hooks'

const TITLE = 'Codex'

/** As settings rather than flags, so that a spec's `args` can override them. */
const SETTINGS = [
  'approval_policy="never"',
  // Without the network, a test that listens on loopback fails.
  'sandbox_workspace_write.network_access=true',
  'check_for_update_on_startup=false',
  // It shows its box while it loads, and a dialog may follow. A session in the title means that none will.
  'tui.terminal_title=["status","session-id"]',
  // A recap is a request that it does not record.
  'tui.auto_recap=false',
]

const Tokens = z.object({ input_tokens: z.number(), cached_input_tokens: z.number(), output_tokens: z.number() })
const Failure = z.object({ message: z.string() })

const Payload = z.object({
  hook_event_name: z.string(),
  session_id: z.string(),
  transcript_path: z.string().nullish(),
  agent_id: z.string().nullish(),
  agent_transcript_path: z.string().nullish(),
  tool_name: z.string().optional(),
  tool_input: z.object({ command: z.unknown() }).nullish(),
})

const UserMessage = z.object({
  type: z.literal('UserMessage'),
  content: z.array(z.object({ text: z.string().optional() })),
})

const Row = z.object({
  type: z.literal('event_msg'),
  timestamp: z.string(),
  payload: z.object({
    type: z.string(),
    error: Failure.nullish(),
    message: z.string().nullish().catch(null),
    item: UserMessage.nullish().catch(null),
    last_agent_message: z.string().nullish(),
    info: z.object({ total_token_usage: Tokens, last_token_usage: Tokens }).nullish(),
  }),
})

const ExecEvent = z.object({
  type: z.string(),
  item: z.object({ type: z.string(), text: z.string().optional() }).optional(),
  usage: Tokens.optional(),
  error: Failure.optional(),
})

const Projects = z.object({ projects: z.record(z.string(), z.object({ trust_level: z.string().optional() })) })

function usageOf({ input_tokens: input, cached_input_tokens: cached, output_tokens: output }: z.infer<typeof Tokens>) {
  return { input: input - cached, output, cached, usd: null } satisfies Usage
}

const codexHome = (env: Env): string => env.CODEX_HOME || join(homeOf(env), '.codex')

/** Where Codex's own sandbox cannot start inside Sheaf's, every command would fail, so Sheaf's has to do. */
const ownSandbox = ({ enclosure }: Pick<AgentLaunch, 'enclosure'>, mode: string): string =>
  enclosure?.nests === false ? 'danger-full-access' : mode

const settings = (list: string[]): string[] => list.flatMap((setting) => ['-c', setting])

function argsFor({ local, model, args }: KnownAgent): string[] {
  const provider = (url: string): string[] => [
    'model_provider="sheaf-local"',
    `model_providers.sheaf-local={name="Local",base_url=${JSON.stringify(`${serverRoot(url)}/v1`)},wire_api="responses"}`,
  ]
  return [
    // It would otherwise retry an unreachable server for ever.
    ...settings(['features.unbounded_connection_retries=false', ...(local ? provider(local) : [])]),
    ...(model ? [`--model=${model}`] : []),
    ...args,
  ]
}

function trustedFolders({ env }: AgentLaunch): string[] {
  try {
    const config = parseToml(readSettings(join(codexHome(env), 'config.toml')))
    const projects = Object.entries(Projects.parse(config).projects)
    return projects.flatMap(([dir, project]) => (project.trust_level === 'trusted' ? [dir] : []))
  } catch {
    return []
  }
}

/** A failed turn runs no hook, so hooks only say where its record is and when it asks; the record tells the rest. */
async function tui({ launch, agent, channel, report }: TuiContext): Promise<Tui> {
  const launchedAt = Date.now()
  let rollout = ''
  let hasSession = false

  const readRollout = followLines(
    Row,
    ({ timestamp, payload: { type, info, error, message, item, last_agent_message: reply } }, file) => {
      const at = Date.parse(timestamp)
      // It repeats a count whenever its rate limits change, and the running total tells one request from another.
      if (info) report.spent(JSON.stringify(info.total_token_usage), usageOf(info.last_token_usage), at)
      if (at < launchedAt || file !== rollout) return
      if (type === 'user_message') report.said('person', message)
      if (type === 'item_completed') report.said('person', item?.content.flatMap(({ text }) => text ?? []).join('\n'))
      report.said('agent', reply)
      if (type === 'task_started') report.turnStarted()
      else if (type === 'turn_aborted') report.interrupted()
      else if (type === 'task_complete' && error) report.failed(error.message)
      else if (type === 'task_complete') report.finished()
    },
  )

  const readHooks = channel.hooks(Payload, (payload) => {
    if (payload.hook_event_name === 'SessionStart' && payload.transcript_path && !payload.agent_id) {
      rollout = payload.transcript_path
      report.conversation(payload.session_id)
    }
    if (payload.agent_transcript_path) readRollout(payload.agent_transcript_path)
    if (payload.hook_event_name !== 'PermissionRequest') return
    if (rollout) readRollout(rollout)
    const command = payload.tool_input?.command
    report.waiting(`Asks to use ${payload.tool_name ?? 'a tool'}${typeof command === 'string' ? `: ${command}` : ''}`)
  })

  const trust = `projects={${JSON.stringify(launch.cwd)}={trust_level="trusted"}}`
  return {
    args: [
      ...(launch.resume ? ['resume', launch.resume] : []),
      // A shared daemon would outlive the slice, and so would the commands that it runs.
      '--no-daemon',
      ...settings([
        `sandbox_mode="${ownSandbox(launch, 'workspace-write')}"`,
        ...SETTINGS,
        ...(isTrusted(trustedFolders(launch), launch) ? [trust] : []),
      ]),
      ...(await hookFlags(launch)),
      ...argsFor(agent),
    ],
    env: {},
    // It asks the model to name a conversation that has no name, and does not record what that costs.
    opening: launch.resume ? undefined : `/rename Sheaf ${(launch.env.SHEAF_SLICE ?? '').replace(/\W+/g, '-')}`.trim(),
    poll() {
      readHooks()
      if (rollout) readRollout(rollout)
    },
    onTitle: (title) => (hasSession ||= /[\da-f]{8}-/.test(title)),
    showsInput(screen) {
      // A dialog marks its selected, numbered choice in the same way.
      const [line = '', ...below] = screen.slice(screen.lastIndexOf('\n›') + 1).split('\n')
      return hasSession && /^›(?! \d+\. )/.test(line) && !/enter (to|continue)|esc (to|back)/i.test(below.join('\n'))
    },
    startupDialog: dialogAmong([
      [/Do you trust|Trust this (folder|directory)/i, 'trust this repository'],
      [/Sign in with ChatGPT/, 'sign in'],
      [/Hooks need review/, 'review its hooks'],
      [/^› \d+\. /m, 'answer a question before it starts'],
    ]),
  }
}

async function ask(question: AgentQuestion, agent: KnownAgent): Promise<AgentAnswer> {
  // Not `--output-schema`: the provider refuses a schema with optional fields, and Codex checks nothing itself.
  const args = [
    ...argsFor(agent),
    'exec',
    '--json',
    '-s',
    ownSandbox(question, 'read-only'),
    '--ephemeral',
    '--skip-git-repo-check',
    '-',
  ]
  return askCli(withSchemaInPrompt(question), ['codex', ...args], {}, ({ code, stdout, output }) => {
    const events = rowsIn(ExecEvent, stdout)
    if (code !== 0) return failureOf(TITLE, events.findLast(({ error }) => error)?.error?.message ?? output)
    const reply = events.findLast(({ item }) => item?.type === 'agent_message')?.item?.text
    return answerIn(reply ?? '', sumUsage(events.flatMap(({ usage }) => (usage ? [usageOf(usage)] : []))))
  })
}

export const codex: Adapter = {
  title: TITLE,
  state: (env) => [codexHome(env)],
  tui,
  ask,
}
