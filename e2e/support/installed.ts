import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { type Page, chromium, expect } from '@playwright/test'
import { desktopEnv } from './app'
import { type Sandbox, writeFiles } from './sandbox'

/** npm as this machine has it set up, since it needs the registry, but without the settings of a running npm script. */
export async function npm(cwd: string, ...args: string[]) {
  const env = Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^npm_config_local_prefix$|^NODE_ENV$/i.test(name)),
  )
  const options = { cwd, env, maxBuffer: 1 << 26 }
  return (await promisify(execFile)('npm', args, options)).stdout
}

/** Installs Sheaf into an empty folder, and gives its command. */
export async function install(sandbox: Sandbox, source: string, ...flags: string[]) {
  const folder = join(sandbox.dir, 'installed')
  mkdirSync(folder)
  await npm(folder, 'install', '--prefer-offline', '--no-audit', '--no-fund', ...flags, source)
  return join(folder, 'node_modules/.bin/sheaf')
}

export async function expectDemoToRun(sandbox: Sandbox, command: string) {
  const options = { cwd: sandbox.home, env: { ...sandbox.env, SHEAF_DEMO_PACE: '0' } }
  const run = JSON.parse((await promisify(execFile)(command, ['demo', '--json'], options)).stdout)
  expect(run).toMatchObject({ state: 'finished', suite: 'passed' })
  expect(sandbox.git(run.repo, 'rev-list', '--count', `main..${run.branch}`)).toBe('8')
}

/** Runs `sheaf` with no arguments, and hands over the window that it opens on `electron`. */
export async function withOpenedApp(
  sandbox: Sandbox,
  command: string,
  electron: string,
  look: (page: Page) => Promise<void>,
) {
  writeFiles(sandbox.bin, { electron: `#!/bin/sh\nexec '${electron}' "$@" --remote-debugging-port=0\n` })
  const portFile = join(sandbox.env.SHEAF_HOME, 'app/DevToolsActivePort')
  rmSync(portFile, { force: true })
  const env = { ...sandbox.env, ...desktopEnv(), SHEAF_ELECTRON: join(sandbox.bin, 'electron'), SHEAF_DEMO_PACE: '0' }
  const child = spawn(command, [], { cwd: sandbox.home, env, stdio: ['ignore', 'ignore', 'inherit'] })
  const exited = once(child, 'exit')
  try {
    const port = () => (existsSync(portFile) ? readFileSync(portFile, 'utf8').split('\n')[0] : '')
    await expect.poll(() => port() !== '' || child.exitCode !== null).toBe(true)
    const [context] = (await chromium.connectOverCDP(`http://127.0.0.1:${port()}`)).contexts()
    await look(context.pages()[0] ?? (await context.waitForEvent('page')))
  } finally {
    child.kill('SIGTERM')
    await exited
  }
}

export const expectHome = (page: Page) => expect(page.getByRole('button', { name: /Try the demo/ })).toBeVisible()
