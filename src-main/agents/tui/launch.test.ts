import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { eventually, startAgent } from '../../../e2e/support/agent-session'
import { writeFiles } from '../../../e2e/support/sandbox'
import { testSandbox } from '../../../e2e/support/test-sandbox'
import { HOOK_COMMAND } from './channel'

const agent = { use: 'claude', model: null, repairModel: null, args: [], local: null, prices: null }

/** Looks like Claude Code, but misbehaves on demand: it shows a dialog while `dialog` exists, and drops a first Enter. */
const AWKWARD_TUI = `#!/usr/bin/env node
const fs = require('fs')
const hook = (hook_event_name) =>
  require('child_process').execSync(${JSON.stringify(HOOK_COMMAND)}, {
    input: JSON.stringify({ hook_event_name, session_id: 'one', transcript_path: process.cwd() + '/none.jsonl' }),
  })
const terminal = new (require('tty').ReadStream)(fs.openSync('/dev/tty', 'r')).setRawMode(true).setEncoding('utf8')
let draft = '', enters = 0, shown = ''
setInterval(() => {
  const rule = '─'.repeat(20)
  const screen = fs.existsSync('dialog') ? '❯ 1. Yes\\n  2. No' : [rule, '❯ ' + (draft && '[Pasted]'), rule].join('\\n')
  if (screen !== shown) process.stdout.write('\\x1b[?2004h\\x1b[H\\x1b[J' + (shown = screen))
}, 20)
terminal.on('data', (keys) => {
  if (shown.includes('Yes')) fs.appendFileSync('typed-into-dialog', keys)
  else if (keys !== '\\r') draft += keys
  else if (++enters > 1) {
    fs.appendFileSync('submitted', draft)
    draft = ''
    hook('UserPromptSubmit')
  }
})
;['SessionStart', 'UserPromptSubmit', 'Stop'].forEach(hook)
`

function setUp(files = {}) {
  const sandbox = testSandbox()
  const cwd = sandbox.repo(files)
  writeFiles(sandbox.bin, { claude: AWKWARD_TUI })
  const privateDir = join(sandbox.dir, 'private')
  const start = () => startAgent(sandbox, { agent, cwd, privateDir })
  const channels = () =>
    readdirSync(privateDir).flatMap((name) => (name.startsWith('channel') ? join(privateDir, name) : []))
  return { sandbox, cwd, start, channels }
}

test('feedback waits for a dialog to close, outlasts a dropped Enter, and is submitted once and whole', async () => {
  const { cwd, start } = setUp({ dialog: '' })
  const session = await start()
  await session.next('finished')
  const feedback = `Fix this:\n${'a long line of test output\n'.repeat(2000)}`
  const sent = session.followUp(feedback).then((result) => [result, session.all('turn-started').length])
  await new Promise((resolve) => setTimeout(resolve, 1000))
  writeFiles(cwd, { dialog: null })
  expect(await sent).toEqual([true, 2])
  expect(readFileSync(join(cwd, 'submitted'), 'utf8')).toBe(`\x1b[200~${feedback}\x1b[201~`)
  expect(existsSync(join(cwd, 'typed-into-dialog'))).toBe(false)
})

test('a hook channel is private, hears only its own conversation, and goes with its attempt', async () => {
  const { sandbox, start, channels } = setUp()
  const hook = (channel, payload) =>
    execFileSync('sh', ['-c', `echo "$0" | { ${HOOK_COMMAND}; }`, payload], {
      env: { ...sandbox.env, SHEAF_CHANNEL: channel },
    })
  const payload = (session_id, hook_event_name) => JSON.stringify({ session_id, hook_event_name, transcript_path: '' })
  const replaced = await start()
  await replaced.next('started')
  const [old] = channels()
  await replaced.close()
  const current = await start()
  await current.next('finished')
  const [own] = channels()
  expect([channels(), statSync(own).mode & 0o777]).toEqual([[own], 0o700])

  hook(own, payload('one', 'UserPromptSubmit'))
  hook(old, payload('one', 'StopFailure'))
  hook(own, payload('other', 'StopFailure'))
  hook(own, '{"cut off')
  hook(own, payload('one', 'PermissionRequest'))
  await eventually(() => expect(current.story().slice(3)).toEqual(['turn-started', 'attention']))
  expect(existsSync(old)).toBe(false)
})

test.each(['claude', 'codex', 'gemini', 'opencode'])(
  '%s is reported as missing when it is not installed',
  async (use) => {
    const sandbox = testSandbox()
    const env = { ...sandbox.env, PATH: sandbox.bin }
    const session = await startAgent(sandbox, { agent: { ...agent, use }, cwd: sandbox.repo({}), env })
    expect(await session.next('exited')).toMatchObject({ missing: true })
    expect(await session.followUp('Anyone?')).toBe(false)
  },
)

/** Looks like a slow Codex, which shows its box until `loaded` exists and only then asks for trust. */
const SLOW_TUI = `#!/bin/sh
case "$*" in *app-server) exit;; esac
stty raw -echo
exec 3<&0
cat <&3 > typed &
printf '\\033[?2004h\\r\\n› Ask Codex to do anything'
until [ -e loaded ]; do sleep 0.1; done
printf '\\033[H\\033[JTrust this folder?\\r\\n› 1. Trust and continue'
wait
`

test('nothing is typed into a box that is shown before the trust dialog', async () => {
  const { sandbox, cwd } = setUp()
  writeFiles(sandbox.bin, { codex: SLOW_TUI })
  const session = await startAgent(sandbox, { agent: { ...agent, use: 'codex' }, cwd })
  await eventually(async () => expect(await session.screen.text()).toContain('Ask Codex'))
  await new Promise((resolve) => setTimeout(resolve, 2000))
  writeFiles(cwd, { loaded: '' })
  expect((await session.next('attention')).attention.kind).toBe('startup')
  expect([session.story(), readFileSync(join(cwd, 'typed'), 'utf8')]).toEqual([['attention'], ''])
})
