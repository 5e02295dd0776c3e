import { randomUUID } from 'node:crypto'
import type { Socket } from 'node:net'
import { shellQuote } from '../core/shell'
import type { Env } from './paths'
import { spawnShell } from './spawn-shell'

// Node starts a program by copying itself, which blocks it for longer than most git commands take.
// A shell that is already waiting does the same for a fraction of that.

export interface Launch {
  words: readonly string[]
  cwd: string
  /** Added to the launcher's own environment. */
  env: Env
  input: string
}

export interface Ended {
  /** Null when a signal ended the program or its shell. */
  code: number | null
  stdout: Buffer
  stderr: string
}

/** Null when the program was not started, and the caller has to start it in the usual way. */
export type Launcher = (launch: Launch) => Promise<Ended | null>

const MOST_SHELLS = 12
const IDLE_MS = 2000
/** A shell reports a signal as 128 plus its number, and 129 is also git's answer to bad usage. */
const LEAST_SIGNAL_CODE = 130
const CODE_DIGITS = 3

function scriptFor({ words, cwd, env, input }: Launch, end: string): string {
  const settings = Object.entries(env).map(([name, value]) => `${name}=${shellQuote(value)}`)
  // `command` passes over a function of the same name, which bash can inherit.
  const program = [...settings, 'command', ...words.map(shellQuote)].join(' ')
  const fed = input ? `printf %s ${shellQuote(input)} | ${program}` : `${program} </dev/null`
  // The first byte says that the program is about to start, so that it is never run twice.
  const start = `cd -P ${shellQuote(cwd)} 2>/dev/null || exit; printf .`
  return `${start}; ${fed}; printf '%0${CODE_DIGITS}d${end}' $?; printf ${end} >&2; cd /\n`
}

/** Runs one program at a time, and ends once it has been idle for a moment. */
function openShell(env: Env, onGone: () => void): Launcher {
  const child = spawnShell([], [0, 1, 2], { cwd: '/', env })
  const end = randomUUID()
  const streams = [child.stdin, child.stdout, child.stderr] as (Socket | null | undefined)[]
  let stdout: Buffer[] = []
  let stderr: Buffer[] = []
  let answer: ((ended: Ended | null) => void) | null = null
  let idle: NodeJS.Timeout | undefined

  function settle(ended: Ended | null): void {
    answer?.(ended)
    answer = null
    stdout = []
    stderr = []
    for (const handle of [child, ...streams]) handle?.unref()
  }

  function settleIfEnded(): void {
    const hasEnded = (chunks: Buffer[]): boolean =>
      Buffer.concat(chunks.slice(-end.length).map((chunk) => chunk.subarray(-end.length))).includes(end)
    if (!hasEnded(stdout) || !Buffer.concat(stderr).includes(end)) return
    const output = Buffer.concat(stdout).subarray(1, -end.length)
    const code = Number(output.subarray(-CODE_DIGITS).toString())
    settle({
      code: code < LEAST_SIGNAL_CODE ? code : null,
      stdout: output.subarray(0, -CODE_DIGITS),
      stderr: Buffer.concat(stderr).toString().replace(end, ''),
    })
    idle = setTimeout(() => {
      onGone()
      child.stdin?.end()
    }, IDLE_MS).unref()
  }

  function gone(): void {
    clearTimeout(idle)
    onGone()
    settle(stdout.length > 0 ? { code: null, stdout: Buffer.alloc(0), stderr: '' } : null)
  }

  child.stdout?.on('data', (chunk: Buffer) => stdout.push(chunk) && settleIfEnded())
  child.stderr?.on('data', (chunk: Buffer) => stderr.push(chunk) && settleIfEnded())
  child.stdin?.on('error', () => {})
  child.on('error', gone).on('close', gone)

  return (launch) =>
    new Promise((resolve) => {
      clearTimeout(idle)
      answer = resolve
      for (const handle of [child, ...streams]) handle?.ref()
      child.stdin?.write(scriptFor(launch, end))
    })
}

export function createLauncher(env: Env): Launcher {
  const open = new Set<Launcher>()
  const idle = new Set<Launcher>()
  return async (launch) => {
    const texts = [launch.cwd, launch.input, ...launch.words, ...Object.values(launch.env)]
    if (texts.some((text) => text.includes('\0')) || !launch.cwd.startsWith('/')) return null
    if (idle.size === 0 && open.size >= MOST_SHELLS) return null
    // The one used last, so that those no longer needed come to their end.
    const shell: Launcher = [...idle].at(-1) ?? openShell(env, () => [open, idle].forEach((set) => set.delete(shell)))
    open.add(shell)
    idle.delete(shell)
    const ended = await shell(launch)
    if (open.has(shell)) idle.add(shell)
    return ended
  }
}
