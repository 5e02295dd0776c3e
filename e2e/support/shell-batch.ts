import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { stringify } from 'yaml'
import type { RunView } from '../../src-main/contract/run'
import { openRun, startRun } from '../../src-main/engine/runs'
import type { DriveMode, Run } from '../../src-main/engine/types'
import { openRepo } from '../../src-main/git/repository'
import { planFromFile } from '../../src-main/planning/plan'
import { sheaf, startSheaf } from './cli'
import { type Files, writeFiles } from './sandbox'
import { testSandbox } from './test-sandbox'

export const BRANCH = 'sheaf/batch/integration'

/** What an honest agent does. */
export const EDIT = `sed s/OLD/NEW/ "$SHEAF_DIR/value.txt" >"$MARKS/$$" && cp "$MARKS/$$" "$SHEAF_DIR/value.txt"`

/** Shell that tells the test it got here, then waits until the test lets it go on. */
export const stopAt = (name: string) => `touch "$MARKS/${name}"; until [ -e "$MARKS/${name}.go" ]; do sleep 0.05; done`

export interface BatchOptions {
  /** Names, or names with the packages that each depends on. */
  packages?: string[] | Record<string, string[]>
  /** A shell script. */
  agent?: string
  spec?: object
  files?: Files
}

/** A monorepo of text files, with an agent and checks in plain shell: as real as any, and far quicker to run. */
export function shellBatch({ packages = ['a'], agent = EDIT, spec = {}, files = {} }: BatchOptions = {}) {
  const sandbox = testSandbox()
  const marks = join(sandbox.dir, 'marks')
  sandbox.env.MARKS = marks
  writeFiles(sandbox.dir, { 'marks/.keep': '', 'agent.sh': agent })
  const graph = Array.isArray(packages) ? packages.map((name) => [name, []] as const) : Object.entries(packages)
  const manifests = graph.flatMap(([name, needs]) => [
    [
      `packages/${name}/package.json`,
      JSON.stringify({ name, dependencies: Object.fromEntries(needs.map((other) => [other, '*'])) }),
    ],
    [`packages/${name}/value.txt`, `OLD ${name}\n`],
  ])
  const root = sandbox.repo({
    'package.json': '{"workspaces":["packages/*"]}',
    ...Object.fromEntries(manifests),
    ...files,
  })
  const specFile = join(sandbox.dir, 'refactor.md')
  const writeSpec = (keys: object) => {
    const defaults = {
      name: 'batch',
      find: 'OLD',
      setup: false,
      suite: false,
      waves: [],
      verify: '! grep BAD {dir}/value.txt',
    }
    const agentKey = { agent: { command: `sh ${join(sandbox.dir, 'agent.sh')}` } }
    writeFiles(sandbox.dir, {
      'refactor.md': `---\n${stringify({ ...defaults, ...agentKey, ...spec, ...keys })}---\n# Say NEW\n`,
    })
  }
  writeSpec({})
  const git = (...args: string[]) => sandbox.git(root, ...args)
  const closedAtTheEnd = (run: Run) => {
    onTestFinished(run.close)
    return run
  }
  return {
    sandbox,
    root,
    marks,
    specFile,
    writeSpec,
    git,
    sheaf: (...args: string[]) => sheaf(sandbox, root, args),
    run: (cwd = root) => sheaf(sandbox, cwd, ['run', specFile, '--yes', '--json']),
    launch: () => startSheaf(sandbox, root, ['run', specFile, '--yes', '--json']),
    /** The engine in this process, as the app has it. */
    async start(land: 'review' | 'auto' = 'review', mode: DriveMode = 'attended') {
      const repo = await openRepo(root, sandbox.env)
      return closedAtTheEnd(await startRun(repo, await planFromFile(repo, specFile), { mode, land }))
    },
    open: async (mode: DriveMode = 'attended') =>
      closedAtTheEnd(await openRun(await openRepo(root, sandbox.env), null, { mode })),
    reached: (name: string) => expect.poll(() => existsSync(join(marks, name))).toBe(true),
    letGo: (name: string) => writeFiles(marks, { [`${name}.go`]: '' }),
    mark: (name: string) => (existsSync(join(marks, name)) ? readFileSync(join(marks, name), 'utf8').trimEnd() : ''),
    landed: (path: string) => git('show', `${BRANCH}:${path}`),
    /** Whether some saved attempt holds this text. */
    saved: (text: string) =>
      git('for-each-ref', '--format=%(objectname)', 'refs/sheaf')
        .split('\n')
        .some((commit) => commit && git('log', '-1', '-p', '--format=', commit).includes(text)),
    /** Everything of the user's that a run must leave alone. */
    checkout: () =>
      execFileSync(
        'sh',
        [
          '-c',
          'git --no-optional-locks status --porcelain --ignored; git stash list; cat .git/HEAD .git/config; cksum .git/index; ls .git/hooks; git diff-files -p',
        ],
        { cwd: root, env: sandbox.env, encoding: 'utf8' },
      ),
  }
}

export const statesOf = (view: Pick<RunView, 'slices'>) =>
  Object.fromEntries(view.slices.map(({ id, state }) => [id, state]))

export async function settle(run: Run) {
  await run.settled()
  return run.view()
}
