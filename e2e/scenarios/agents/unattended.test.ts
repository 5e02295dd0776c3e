import { spawn } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { isAlive } from '../../support/agent-session'
import { batchRepo } from '../../support/agents/batch'
import { sheaf, startSheaf } from '../../support/cli'
import { writeFiles } from '../../support/sandbox'
import { testSandbox } from '../../support/test-sandbox'

const EDIT = 'echo "newCall()" > "$SHEAF_DIR/index.js"'

test('an agent that waits or spins is saved and ended, and the run goes on', async () => {
  const sandbox = testSandbox()
  const command = `${EDIT}
    case $SHEAF_SLICE in
      p01) printf '\\033]9;Which logger?\\007'; read answer;;
      p02) while :; do printf '\\r| Thinking'; sleep 0.2; printf '\\r/ Thinking'; sleep 0.2; done;;
    esac`
  const repo = batchRepo(sandbox, 3, { agent: { command }, stuckAfter: '8s' })
  const { code, json } = await sheaf(sandbox, repo, ['run', '--yes', '--json'])
  expect(code).toBe(1)
  expect(json.slices).toMatchObject([
    { state: 'needs-you', reason: expect.stringContaining('Which logger?') },
    { state: 'needs-you', reason: expect.stringContaining('No progress for 8 seconds') },
    { state: 'landed' },
  ])
  for (const id of ['p01', 'p02']) expect((await sheaf(sandbox, repo, ['diff', id])).stdout).toContain('+newCall()')
})

test("an agent's push fails, and its work still lands", async () => {
  const sandbox = testSandbox()
  const command = `${EDIT}; git commit -qam Mine; git push origin HEAD:refs/heads/mine; true`
  const repo = batchRepo(sandbox, 1, { agent: { command } })
  const remote = join(sandbox.dir, 'remote.git')
  sandbox.git(repo, 'init', '-q', '--bare', remote)
  sandbox.git(repo, 'remote', 'add', 'origin', remote)
  expect((await sheaf(sandbox, repo, ['run', '--yes'])).code).toBe(0)
  expect((await sheaf(sandbox, repo, ['logs', 'p01'])).stdout).toContain('sheaf-blocks-pushing')
  expect(sandbox.git(remote, 'for-each-ref')).toBe('')
})

test('from a bare PATH, agents, checks and hooks all find the tools of a noisy rc file', async () => {
  const sandbox = testSandbox()
  const repo = batchRepo(sandbox, 1, { agent: { command: `my-tool agent; ${EDIT}` }, verify: 'my-tool check' })
  writeFiles(repo, { '.git/hooks/pre-commit': '#!/bin/sh\nmy-tool hook\n' })
  writeFiles(sandbox.home, {
    'tools/my-tool': '#!/bin/sh\necho "$1 $FROM_RC" >> "$HOME/ran"\n',
    // The PATH is replaced, not added to, so that nothing comes from this machine's own profile.
    '.profile': `echo Welcome back; export FROM_RC=yes PATH="$HOME/tools:${sandbox.env.PATH}"\n`,
  })
  const { code } = await sheaf(sandbox, repo, ['run', '--yes'], { SHEAF_LOGIN_ENV: '', PATH: '/usr/bin:/bin' })
  expect(code).toBe(0)
  const ran = new Set(readFileSync(join(sandbox.home, 'ran'), 'utf8').trim().split('\n'))
  expect(ran).toEqual(new Set(['agent yes', 'check yes', 'hook yes']))
})

test.each([
  ['the run is stopped', 'SIGINT'],
  ['a killed run is resumed', 'SIGKILL'],
])("an agent's detached server ends when %s, and no other process does", async (_name, signal) => {
  const sandbox = testSandbox()
  const pidFile = join(sandbox.dir, 'pid')
  const detach = `c = require('child_process').spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }); c.unref()`
  const command = `if [ -e ${pidFile} ]; then ${EDIT}; exit; fi
    node -e "${detach}; console.log(c.pid + '')" > ${pidFile}.new; mv ${pidFile}.new ${pidFile}; sleep 600`
  const repo = batchRepo(sandbox, 1, { agent: { command } })
  const bystander = spawn('sleep', ['600'], { cwd: repo, env: { ...sandbox.env, SHEAF_MARKER: 'another-run/agent/' } })
  onTestFinished(() => void bystander.kill())

  const run = startSheaf(sandbox, repo, ['run', '--yes'])
  await expect.poll(() => existsSync(pidFile)).toBe(true)
  const server = Number(readFileSync(pidFile, 'utf8'))
  run.kill(signal)
  await run.ended
  expect(isAlive(server)).toBe(signal === 'SIGKILL')
  expect((await sheaf(sandbox, repo, ['resume'])).code).toBe(0)
  expect([isAlive(server), isAlive(bystander.pid)]).toEqual([false, true])
})
