import { execSync, spawnSync } from 'node:child_process'
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { spawn } from 'node-pty'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { testSandbox } from '../../support/test-sandbox'
import { createDemo } from '../../../src-main/demo/create'

const agentEnv = (slice, more = {}) => ({
  SHEAF_SLICE: slice,
  SHEAF_DIR: `packages/${slice}`,
  SHEAF_ROLE: 'implement',
  SHEAF_CANDIDATE: '1',
  SHEAF_PROMPT_FILE: '/dev/null',
  SHEAF_DEMO_PACE: '0',
  ...more,
})

test("the demo is committed whatever the user's git settings, and its spec works with no Node on the PATH", async () => {
  const sandbox = testSandbox()
  writeFileSync(join(sandbox.home, '.gitconfig'), '[commit]\ngpgSign = true\n[gpg]\nprogram = false\n')
  for (const name of ['node', 'npm', 'npx']) rmSync(join(sandbox.bin, name))
  for (const name of ['mkdir', 'ln']) sandbox.link(name)
  const env = { ...sandbox.env, PATH: sandbox.bin }
  const { dir, specPath } = await createDemo(env)
  expect(sandbox.git(dir, 'status', '--porcelain')).toBe('')
  expect(sandbox.git(dir, 'log', '--format=%an: %s')).toBe('Sheaf demo: Open the shop')

  const spec = parse(readFileSync(specPath, 'utf8').split('---\n')[1])
  const run = (command, more = {}) => execSync(command, { cwd: dir, env: { ...env, ...more }, encoding: 'utf8' })
  run(spec.setup)
  expect(run(spec.agent.command, agentEnv('logger'))).toContain('Scripted demo agent')
  expect(run(spec.verify.replace('{dir}', 'packages/logger'))).toMatch(/pass 3/)
})

test('the agent asks when a person is there, and follows the answer', async () => {
  const sandbox = testSandbox()
  const { dir } = await createDemo(sandbox.env)
  const env = { ...sandbox.env, ...agentEnv('auth', { SHEAF_ATTENDED: '1' }) }
  const agent = spawn('node', ['scripted-agent/main.js'], { cwd: dir, env })
  let output = ''
  agent.onData((text) => (output += text))
  const exited = new Promise((resolve) => agent.onExit(({ exitCode }) => resolve(exitCode)))
  await expect.poll(() => output).toContain('\x1b]9;asks how to log a token\x07')
  agent.write('2')
  expect(await exited).toBe(0)
  expect(readFileSync(join(dir, 'packages/auth/src/token.js'), 'utf8')).toContain('token.slice(-4)')
})

test('the three billing candidates differ, and only the second fails', async () => {
  const sandbox = testSandbox()
  const { dir } = await createDemo(sandbox.env)
  const run = (command, more = {}) => spawnSync('sh', ['-c', command], { cwd: dir, env: { ...sandbox.env, ...more } })
  expect(run('npm ci').status).toBe(0)
  run('node scripted-agent/main.js', agentEnv('logger'))
  sandbox.commit(dir, {})
  const results = ['1', '2', '3'].map((SHEAF_CANDIDATE) => {
    run('node scripted-agent/main.js', agentEnv('billing', { SHEAF_CANDIDATE }))
    const result = { patch: sandbox.git(dir, 'diff'), code: run('node --test packages/billing/test/*.test.js').status }
    run('git checkout . && git clean -fd')
    return result
  })
  expect(results.map(({ code }) => code)).toEqual([0, 1, 0])
  expect(new Set(results.map(({ patch }) => patch)).size).toBe(3)
})
