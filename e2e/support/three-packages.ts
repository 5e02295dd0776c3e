import { existsSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { stringify } from 'yaml'
import { sheaf, sheafOnTerminal, startSheaf } from './cli'
import type { Files } from './sandbox'
import { testSandbox } from './test-sandbox'

export const RENAME = 'echo NEW > "$SHEAF_DIR/code.txt"'
export const BREAK = 'echo BROKEN > "$SHEAF_DIR/code.txt"'

/** Holds an agent until the test makes the file `~/go`. */
export const HOLD = 'touch ~/"held-$SHEAF_SLICE"; until [ -e ~/go ]; do sleep 0.1; done'

const pkg = (name: string, dependencies = {}): Files => ({
  [`packages/${name}/package.json`]: JSON.stringify({ name, version: '1.0.0', dependencies }),
  [`packages/${name}/code.txt`]: 'OLD\n',
})

/** The slices `lib`, `app`, which comes after it, and `tool`, with a shell script as their agent. */
export function threePackages(agent: string, settings: object = {}, files: Files = {}) {
  const sandbox = testSandbox()
  const verify = '! grep -H BROKEN {dir}/code.txt'
  const front = { find: 'OLD', agent: { command: agent }, setup: false, verify, repair: [], waves: [], ...settings }
  const repo = sandbox.repo({
    'package.json': JSON.stringify({ private: true, workspaces: ['packages/*'] }),
    ...pkg('lib'),
    ...pkg('app', { lib: '1.0.0' }),
    ...pkg('tool'),
    'refactor.md': `---\n${stringify(front)}---\n# Rename\n\nReplace the old word.\n`,
    ...files,
  })
  return {
    sandbox,
    repo,
    sheaf: (...args: string[]) => sheaf(sandbox, repo, args),
    start: (...args: string[]) => startSheaf(sandbox, repo, args),
    onTerminal: (...args: string[]) => sheafOnTerminal(sandbox, repo, args),
    isHeld: (slice: string) => existsSync(join(sandbox.home, `held-${slice}`)),
    landed: (path: string) => sandbox.git(repo, 'show', `sheaf/rename/integration:${path}`),
  }
}

export const statesOf = (run: { slices: { id: string; state: string }[] }) =>
  Object.fromEntries(run.slices.map(({ id, state }) => [id, state]))

/** Every path under a folder, with when each file last changed. */
export function everythingIn(dir: string) {
  return readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .sort()
    .map((path) => {
      const stats = statSync(join(dir, path))
      return stats.isFile() ? `${path} ${stats.mtimeMs}` : path
    })
}
