import { isDeepStrictEqual } from 'node:util'
import { shellQuote } from '../../contract/shell'
import { type Command, pathWord } from '../../contract/steps'
import { literalGlob, pathTest } from '../../core/ownership'
import { lastName, reachOf } from '../../core/plan/globs'
import { shellWords, unquote } from '../../core/plan/shell-lines'
import { isTestFile } from '../file-kinds'
import { type Table, table, text } from '../manifests'
import { resolveIn } from '../tree'
import type { Manager } from './managers'

const TEST_SCRIPTS = ['test', 'test:unit', 'test:ci', 'test:run', 'test-unit', 'tests', 'unit']
const DOES_NOTHING = /^(\s*(echo\b[^;&|]*|exit( \d+)?|true|:)\s*(&&|;|\|\||$))*$/
const NEVER_ENDS = /(^|\s)(--watch(All)?(=true)?|--ui|vitest (watch|dev))(\s|$)/
const RUNNERS = ['jest', 'vitest', 'mocha', 'ava']
/** Options that take the next word as their value. */
const TAKES_VALUE =
  /^(-[crtRuwg]|--(config|require|import|loader|reporters?|test-reporter|timeout|testTimeout|ui|env|environment|project|root|rootDir|dir|maxWorkers|max-workers|pool|file|extension|grep|ignore|exclude|mode|preload|slow|retries))$/
/** Options that would fail or hang a run of only some tests, or pass one of none. */
const WHOLE_RUN_ONLY = /^--(coverage|collectCoverage|watch|passWithNoTests|experimental-test-coverage)/

export const isJsTest = (path: string): boolean => /\.[cm]?[jt]sx?$/.test(path) && isTestFile(path)
const isRunnable = (path: string): boolean =>
  !/(^|\/)_*(fixtures?|helpers?|mocks?|snapshots?|support|utils?|setup)_*[/.]|\.d\.ts$/.test(path) ||
  /[._-](test|spec)\.\w+$/.test(path)

export const scriptOf = (manifest: Table, name: string): string | undefined => {
  const script = text(table(manifest.scripts)[name])
  return script === undefined || DOES_NOTHING.test(script.slice(0, 500)) || NEVER_ENDS.test(script) ? undefined : script
}

/** A script's text, or that of the script for which it is only another name. */
export function scriptBehind(manifest: Table, name: string, depth = 0): string {
  const script = scriptOf(manifest, name) ?? ''
  const [, other = ''] = /^(?:p?npm|yarn|bun)(?: run)? ([\w:.-]+)$/.exec(script.trim()) ?? []
  return depth < 4 && scriptOf(manifest, other) ? scriptBehind(manifest, other, depth + 1) : script
}

const isPlainTests = (name: string, script: string): boolean =>
  /^test[:-](?!.*(e2e|integration|browser|dev|watch|bench|update|snap|type))/.test(name) &&
  script.split('&&').some(findsItsOwnTests)

/** The name of the script that runs the tests once: a usual one, or one such as `test:lib` that starts a runner. */
export const testScriptOf = (manifest: Table): string | undefined =>
  TEST_SCRIPTS.find((name) => scriptOf(manifest, name)) ??
  Object.keys(table(manifest.scripts)).find((name) => isPlainTests(name, scriptBehind(manifest, name)))

/** Whether a script only starts a runner that finds tests by their usual names. */
export const findsItsOwnTests = (script: string): boolean =>
  /^(jest|vitest( run)?|mocha|node --test|bun test)( --(passWithNoTests|run|coverage|ci|silent))*$/.test(script.trim())

interface Runner {
  name: string
  /** The command up to where paths go. */
  start: string[]
  options: string[]
  /** The paths and globs that the script gave it. */
  targets: string[]
}

function parseRunner(words: string[], manager: Manager): Runner | null {
  const at = words.findIndex(
    (word, index) =>
      (RUNNERS.includes(lastName(word).replace(/^_|\.m?js$/g, '')) && !words[index - 1]?.startsWith('--filter')) ||
      (word === 'node' && words.includes('--test')) ||
      (word === 'bun' && words[index + 1] === 'test'),
  )
  const program = words[at]
  if (
    program === undefined ||
    words.some((word) => /^(cd|turbo|lerna|nx|-r|--recursive|workspaces)$/.test(word) && words.indexOf(word) < at)
  ) {
    return null
  }
  const name = lastName(program).replace(/^_|\.m?js$/g, '')
  const before = words.slice(0, at)
  const variables = before.filter((word) => /^\w+=/.test(word))
  const viaNode = before.includes('node') ? [...before.slice(before.indexOf('node')), program] : null
  const start = { node: ['node'], bun: ['bun', 'test'], vitest: [manager.exec, 'vitest', 'run'] }[name]
  const runner: Runner = {
    name,
    start: [...variables, ...(start ?? viaNode ?? [manager.exec, name])],
    options: [],
    targets: [],
  }
  words.slice(at + 1).forEach((word, index, rest) => {
    if (WHOLE_RUN_ONLY.test(word) || (index === 0 && /^(run|test)$/.test(word) && start)) return
    if (word.startsWith('-') || TAKES_VALUE.test(rest[index - 1] ?? '')) runner.options.push(word)
    else runner.targets.push(resolveIn('.', unquote(word)))
  })
  return runner
}

function runnerInScript(manifest: Table, name: string, manager: Manager, depth = 0): Runner | null {
  const commands: string[][] = [[]]
  for (const word of shellWords(text(table(manifest.scripts)[name]) ?? '')) {
    if (/^(&&|\|\||[;|&])$/.test(word)) commands.push([])
    else commands.at(-1)?.push(word)
  }
  for (const words of commands) {
    if (words[0] === 'cd') return null
    const called = /^(npm|pnpm|yarn|bun|run-s|npm-run-all)$/.test(words[0] ?? '') && depth < 4 ? words.slice(1) : []
    const runner =
      called
        .filter((word) => word !== name)
        .map((word) => runnerInScript(manifest, word, manager, depth + 1))
        .find(Boolean) ?? parseRunner(words, manager)
    if (runner) return runner
  }
  return null
}

/** The part of a glob from the root that lies in `dir`. */
function narrow(glob: string, dir: string): string {
  const parts = glob.split('/')
  const deep = parts.indexOf('**')
  const depth = dir.split('/').length
  return [literalGlob(dir), ...parts.slice(deep >= 0 && deep < depth ? deep : depth)].join('/')
}

export interface RootRunner {
  /** Runs the tests in a package's directory and its others. Null when the runner would find none. */
  command(dir: string | null, inside: readonly string[], outside: readonly string[]): string | null
  /** Runs the tests that a package may get later. */
  future(dir: string): Command
  all: string
  /** Whether a script runs every test that `command` can. */
  isWholeIn(script: string): boolean
}

/** One runner at the root of a workspace that serves its packages. Paths are from that root. */
export function rootRunner(manifest: Table, manager: Manager): RootRunner | null {
  const installed = { ...table(manifest.dependencies), ...table(manifest.devDependencies) }
  const fallback = RUNNERS.find((name) => name in installed)
  const runner =
    [...TEST_SCRIPTS, ...RUNNERS].map((name) => runnerInScript(manifest, name, manager)).find(Boolean) ??
    (fallback ? parseRunner([fallback], manager) : null)
  if (!runner) return null
  const { name, start, options, targets } = runner
  const filters = name === 'jest' || name === 'vitest' || name === 'bun'
  // Node wants its options first, and a list option of jest would swallow the paths after it.
  const line = (paths: string[]): string =>
    [...start, ...(name === 'node' ? [...options, ...paths] : [...paths, ...options])].join(' ')
  // The slash keeps `packages/net` from also selecting `packages/net-tcp`.
  const filter = (path: string): string =>
    pathWord(name === 'jest' ? path.replace(/[*+?^${}()|[\]\\]/g, '\\$&') : name === 'bun' ? `./${path}` : path)
  const globs = targets.flatMap((target) => (reachOf(target).kind === 'file' ? [target, `${target}/**`] : target))
  const isTargeted = globs.length > 0 && !filters ? pathTest(globs) : isRunnable
  return {
    all: line(targets.map(pathWord)),
    isWholeIn(script) {
      const words = shellWords(script)
      const isOnlyRunner =
        !words.some((word) => /^[;|&]/.test(word)) && words.find((word) => !word.includes('=')) === name
      return filters && targets.length === 0 && isOnlyRunner && isDeepStrictEqual(parseRunner(words, manager), runner)
    },
    future(dir) {
      if (name === 'node') return { dir, command: line([]) }
      return { dir: '.', command: line([filters ? filter(`${dir}/`) : shellQuote(`${literalGlob(dir)}/test/**/*.js`)]) }
    },
    command(dir, inside, outside) {
      const [own, others] = [inside.filter(isTargeted), outside.filter(isTargeted)]
      if (own.length + others.length === 0) return null
      if (dir === null || own.length === 0) return line(others.map(filters ? filter : pathWord))
      if (filters) return line([`${dir}/`, ...others].map(filter))
      // A glob also finds the tests that an agent adds, but Node 20 takes none.
      const narrowed =
        name === 'node'
          ? []
          : targets
              .map((target) => narrow(target, dir))
              .filter((glob) => reachOf(glob).kind === 'pattern' && own.some(pathTest([glob])))
      const isCovered = pathTest(narrowed)
      return line([...narrowed, ...own.filter((test) => !isCovered(test)), ...others].map(pathWord))
    },
  }
}
