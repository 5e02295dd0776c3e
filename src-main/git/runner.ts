import { simpleGit } from 'simple-git'
import { messageOf, refuse } from '../contract/problem'
import { type Ended, type Launcher, createLauncher } from '../system/launcher'
import type { Env } from '../system/paths'

/** Where git runs, and with what environment. */
export interface GitPlace {
  cwd: string
  env: Env
}

export interface GitOptions {
  /** Exit codes other than 0 that are answers, not failures. */
  expect?: number[]
  input?: string | Buffer
  env?: Env
  /** Hooks are off unless asked for, so that looking at a repository runs nothing from it. */
  hooks?: boolean
  config?: string[]
  /** For what runs several times for every slice: it starts from a shell that is already waiting. */
  frequent?: boolean
}

export interface GitResult {
  code: number
  stdout: Buffer
  stderr: string
}

export const ALWAYS = [
  'maintenance.auto=false',
  'gc.auto=0',
  'core.fsmonitor=false',
  'core.quotePath=false',
  // The journal names objects and refs as soon as git returns, so they have to survive a power cut.
  'core.fsync=objects,reference',
]

/** Variables that would point git at another repository than the one in `cwd`, as they do inside a hook. */
const LOCATION =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|NAMESPACE|CONFIG_PARAMETERS|CONFIG)$/

export function withoutGitLocation(env: Env): Env {
  return Object.fromEntries(Object.entries(env).filter(([name]) => !LOCATION.test(name)))
}

export function gitEnv(env: Env): Env {
  return { ...withoutGitLocation(env), GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', LANGUAGE: 'en' }
}

function configFor(options: GitOptions): string[] {
  return [...ALWAYS, ...(options.hooks ? [] : ['core.hooksPath=/dev/null']), ...(options.config ?? [])]
}

async function startAnew(place: GitPlace, args: string[], options: GitOptions): Promise<Ended | undefined> {
  const env = { ...gitEnv(place.env), ...options.env }
  let ended: Ended | undefined
  await simpleGit({
    baseDir: place.cwd,
    config: configFor(options),
    // The environment is the user's own and every argument is Sheaf's, so simple-git's guards have nothing to stop.
    allowEnvironment: Object.keys(env),
    allowConfig: ['*'],
    unsafe: { allowAbbreviatedOptions: true, allowUnsafeTemplateDir: true },
    // Finishing on `exit` truncates large output, and the default error handler takes silent failures for success.
    completion: { onClose: true, onExit: false },
    input: () => Buffer.from(options.input ?? ''),
    errors: (_error, { exitCode, stdOut, stdErr }) => {
      ended = { code: exitCode, stdout: Buffer.concat(stdOut), stderr: Buffer.concat(stdErr).toString() }
      // Stops simple-git from decoding a second copy of the output.
      stdOut.length = 0
      return undefined
    },
  })
    .env(env)
    // simple-git waits 50 ms for a command that printed nothing; an empty chunk counts as output.
    .outputHandler((_command, stdout) => queueMicrotask(() => stdout.emit('data', Buffer.alloc(0))))
    .raw(args)
  return ended
}

const launchers = new WeakMap<Env, Launcher>()

async function startFromShell(place: GitPlace, args: string[], options: GitOptions): Promise<Ended | null> {
  const { input = '', env = {} } = options
  if (!options.frequent || typeof input !== 'string') return null
  const launcher = launchers.get(place.env) ?? createLauncher(gitEnv(place.env))
  launchers.set(place.env, launcher)
  const words = ['git', ...configFor(options).flatMap((setting) => ['-c', setting]), ...args]
  return launcher({ words, cwd: place.cwd, env, input })
}

/** The one way to run a git command. Any exit code that the caller did not declare throws, with git's own words. */
export async function runGit(place: GitPlace, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const fail = (why: string): never => {
    const code = /No space left on device/.test(why) ? 'disk-full' : 'git-failed'
    refuse(code, `git ${args.join(' ').slice(0, 200)} failed: ${why.trim()}`, 'Fix what git reports, then try again.')
  }
  const ended = await startFromShell(place, args, options)
    .then((launched) => launched ?? startAnew(place, args, options))
    .catch((error: unknown) => fail(messageOf(error)))
  // A signal leaves no exit code.
  if (typeof ended?.code !== 'number') refuse('git-interrupted', `git ${args[0]} was ended by a signal.`, 'Try again.')
  const { code, stdout, stderr } = ended
  if (code === 0 || options.expect?.includes(code)) return { code, stdout, stderr }
  return fail(stderr || stdout.toString() || `exit code ${code}`)
}

/** Standard output without its last newline. */
export async function gitText(place: GitPlace, args: string[], options?: GitOptions): Promise<string> {
  return (await runGit(place, args, options)).stdout.toString().replace(/\n$/, '')
}

/** The fields of a `-z` listing. */
export async function gitFields(place: GitPlace, args: string[], options?: GitOptions): Promise<string[]> {
  return (await runGit(place, args, options)).stdout.toString().split('\0').slice(0, -1)
}
