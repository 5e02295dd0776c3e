import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { spawn as spawnOnTerminal } from 'node-pty'
import { PROJECT_ROOT } from './build'
import type { Sandbox } from './sandbox'

export const CLI = join(PROJECT_ROOT, 'out/main/cli.js')

export interface CliResult {
  /** Null when a signal ended it. */
  code: number | null
  stdout: string
  stderr: string
  /** Stdout, parsed; throws unless it is exactly one JSON document. */
  readonly json: ReturnType<typeof JSON.parse>
}

type Env = Record<string, string>

/** Gathers output, and lets a test wait for some of it. */
function transcript(ended: Promise<unknown>) {
  let text = ''
  const waiting = new Set<() => void>()
  const plain = () => stripVTControlCharacters(text)
  return {
    add(more: string) {
      text += more
      for (const look of waiting) look()
    },
    raw: () => text,
    plain,
    waitFor: (wanted: string | RegExp) =>
      new Promise<void>((resolve, reject) => {
        const look = () => {
          if (!(typeof wanted === 'string' ? plain().includes(wanted) : wanted.test(plain()))) return
          waiting.delete(look)
          resolve()
        }
        waiting.add(look)
        look()
        void ended.then(() => reject(new Error(`sheaf ended without printing ${wanted}:\n${plain()}`)))
      }),
  }
}

/** Starts the built CLI on pipes, with stdin closed. */
export function startSheaf(sandbox: Sandbox, cwd: string, args: string[], env: Env = {}) {
  const child = spawn(process.execPath, [CLI, ...args], {
    cwd,
    env: { ...sandbox.env, ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const seen = { stdout: '', stderr: '' }
  const ended = new Promise<CliResult>((resolve, reject) => {
    child.once('error', reject)
    child.once('close', (code) =>
      resolve(Object.defineProperty({ code, ...seen }, 'json', { get: () => JSON.parse(seen.stdout) }) as CliResult),
    )
  })
  const output = transcript(ended)
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (text: string) => {
      seen[name] += text
      output.add(text)
    })
  }
  return {
    pid: child.pid as number,
    ended,
    waitFor: output.waitFor,
    kill: (signal: NodeJS.Signals) => child.kill(signal),
  }
}

/** Runs the built CLI to its end. */
export function sheaf(sandbox: Sandbox, cwd: string, args: string[], env: Env = {}): Promise<CliResult> {
  return startSheaf(sandbox, cwd, args, env).ended
}

/** Starts the built CLI on a terminal, as a person would. `ended` gives the exit code. */
export function sheafOnTerminal(sandbox: Sandbox, cwd: string, args: string[], env: Env = {}) {
  const pty = spawnOnTerminal(process.execPath, [CLI, ...args], {
    cwd,
    env: { ...sandbox.env, ...env },
    name: 'xterm-256color',
    cols: 120,
    rows: 30,
  })
  const ended = new Promise<number>((resolve) => pty.onExit(({ exitCode }) => resolve(exitCode)))
  const output = transcript(ended)
  pty.onData(output.add)
  return {
    ended,
    waitFor: output.waitFor,
    raw: output.raw,
    text: output.plain,
    type: (keys: string) => pty.write(keys),
  }
}
