import { type ChildProcess, spawn } from 'node:child_process'
import { closeSync, openSync, readdirSync } from 'node:fs'
import { execa, execaSync } from 'execa'
import { messageOf, refuse } from '../contract/problem'
import { deadline, systemClock } from './clock'
import { log } from './log'
import type { Env } from './paths'

// The one way to start a program. Those that need a terminal go through terminal/pty.ts, with `commandLine`.

export interface Launch {
  words: readonly string[]
  /** The whole environment. */
  env: Env
  cwd?: string
  /** Its confinement, as words that go before its own. */
  enclosure?: { prefix: readonly string[] } | null
  /** In waking time. */
  timeoutMs: number
  signal?: AbortSignal | undefined
  /** In a session of its own, where it has no terminal to ask on, and is ended together with its children. */
  apart?: boolean
  /** It goes on after this process, so it must hold none of its files: Chromium leaves locks and sockets open to children. */
  outlives?: boolean
}

export interface Ending {
  /** Null unless it exited by itself. */
  code: number | null
  cause: 'exit' | 'signal' | 'timeout' | 'abort' | 'missing' | 'failed-to-start'
  /** The signal's name, or why it did not start. */
  detail: string
}

export interface Started {
  child: ChildProcess
  /** When the program has gone. A child that it left behind may still hold its pipes. */
  ended: Promise<Ending>
  /** Ends it, and its whole group if it is apart. */
  kill(signal?: NodeJS.Signals): void
}

const KILL_AFTER_MS = 2000

/** The master sides of open terminals. On Linux a child would inherit them, and keep other agents' terminals alive. */
export const terminalDescriptors = new Set<number>()

export const commandLine = ({ words, enclosure }: Pick<Launch, 'words' | 'enclosure'>): string[] => [
  ...(enclosure?.prefix ?? []),
  ...words,
]

export function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal)
  } catch {
    // It ended by itself in the meantime.
  }
}

const openDescriptors = (): number[] =>
  readdirSync('/proc/self/fd')
    .map(Number)
    .filter((fd) => fd > 2)

/** Node has no way to close a descriptor in a child, so those that it must not hold lead to /dev/null. */
function spawnWithoutTerminals(launch: Launch, pipes: readonly number[]): ChildProcess {
  const [program = '', ...args] = commandLine(launch)
  const hidden = new Set(process.platform !== 'linux' ? [] : launch.outlives ? openDescriptors() : terminalDescriptors)
  const nothing = openSync('/dev/null', 'r')
  const stdio = Array.from({ length: Math.max(2, ...pipes, ...hidden) + 1 }, (_, fd) =>
    pipes.includes(fd) ? 'pipe' : hidden.has(fd) ? nothing : 'ignore',
  )
  try {
    // Not through execa, which compares every descriptor with every other: 70 ms a program with 256 panes open.
    return spawn(program, args, { env: launch.env, cwd: launch.cwd, stdio, detached: launch.apart })
  } catch (error) {
    const hint = 'Check that the command is not too long and that the machine has room for more processes.'
    return refuse('cannot-start', `${launch.words[0]} could not be started: ${messageOf(error)}`, hint)
  } finally {
    closeSync(nothing)
  }
}

/** `failure` says why, if it could not be started. */
function supervise(
  launch: Launch,
  child: ChildProcess,
  failure: PromiseLike<{ code?: string; message?: string }>,
): Started {
  const began = performance.now()
  const kill = (signal: NodeJS.Signals = 'SIGKILL'): void => {
    const running = child.exitCode === null && child.signalCode === null
    if (child.pid !== undefined && (launch.apart || running))
      signalProcess(launch.apart ? -child.pid : child.pid, signal)
  }
  let stopped: 'timeout' | 'abort' | null = null
  let escalation: NodeJS.Timeout | undefined
  const stop = (cause: 'timeout' | 'abort'): void => {
    stopped ??= cause
    kill('SIGTERM')
    escalation ??= setTimeout(kill, KILL_AFTER_MS)
  }
  const onAbort = (): void => stop('abort')
  const cancel = launch.timeoutMs === Infinity ? null : deadline(systemClock, launch.timeoutMs, () => stop('timeout'))
  launch.signal?.addEventListener('abort', onAbort)
  const gone = new Promise<Ending>((resolve) => {
    child.once('exit', (code, name) =>
      resolve(
        stopped
          ? { code: null, cause: stopped, detail: '' }
          : { code, cause: name ? 'signal' : 'exit', detail: name ?? '' },
      ),
    )
    void failure.then(({ code, message: detail = '' }) =>
      resolve({ code: null, cause: code === 'ENOENT' ? 'missing' : 'failed-to-start', detail }),
    )
  })
  const ended = gone.then((ending) => {
    cancel?.()
    clearTimeout(escalation)
    launch.signal?.removeEventListener('abort', onAbort)
    const facts = { words: launch.words.join(' '), cwd: launch.cwd, ...ending }
    log('info', 'program', { ...facts, ms: Math.round(performance.now() - began) })
    return ending
  })
  return { child, ended, kill }
}

/** For a program whose output is read as it comes. It gets pipes on these descriptors. */
export function startProgram(launch: Launch, pipes: readonly number[]): Started {
  launch.signal?.throwIfAborted()
  const child = spawnWithoutTerminals(launch, pipes)
  return supervise(launch, child, new Promise((resolve) => child.on('error', resolve)))
}

export interface Finished extends Ending {
  stdout: Buffer
  stderr: string
}

/** For a short program, which would hold other terminals only for a moment. Rejects only when `signal` aborts. */
export async function runProgram(launch: Launch & { input?: string | Uint8Array | undefined }): Promise<Finished> {
  launch.signal?.throwIfAborted()
  const [program = '', ...args] = commandLine(launch)
  const { env, cwd, apart: detached = false } = launch
  const stdin = launch.input === undefined ? 'ignore' : 'pipe'
  const running = execa(program, args, {
    env,
    cwd,
    detached,
    stdin,
    extendEnv: false,
    buffer: false,
    reject: false,
    cleanup: false,
  })
  const failure = running.then(({ code, originalMessage }) => ({ code, message: originalMessage }))
  const { child, ended } = supervise(launch, running as ChildProcess, failure)
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []]
  child.stdout?.on('data', (chunk: Buffer) => stdout.push(chunk))
  child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk))
  const closed = new Promise((resolve) => child.once('close', resolve))
  child.stdin?.on('error', () => {}).end(launch.input)
  const ending = await ended
  if (ending.cause === 'exit') await closed
  for (const stream of child.stdio) stream?.destroy()
  launch.signal?.throwIfAborted()
  const said = Buffer.concat(stderr).toString()
  const why = ending.cause === 'timeout' ? `${launch.words[0]} gave no answer in time.` : ending.detail
  return { ...ending, stdout: Buffer.concat(stdout), stderr: ending.cause === 'exit' ? said : `${said}${why}` }
}

/** What one of the system's own tools prints, for a caller that cannot wait. Empty if it fails. */
export function askSystem(program: string, ...args: string[]): string {
  return execaSync(program, args, { reject: false, timeout: KILL_AFTER_MS }).stdout ?? ''
}
