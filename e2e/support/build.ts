import { execFileSync } from 'node:child_process'
import { fileURLToPath } from 'node:url'

export const PROJECT_ROOT = fileURLToPath(new URL('../..', import.meta.url))

/** Runs a build script, unless the caller has built already and says so with `SHEAF_TEST_BUILT`. */
export function build(script: 'build' | 'build:cli') {
  if (process.env.SHEAF_TEST_BUILT) return
  // A test runner sets NODE_ENV, and the build under test has to be the one that users get.
  const env = { ...process.env, NODE_ENV: 'production' }
  execFileSync('npm', ['run', '--silent', script, '--', '--logLevel', 'warn'], {
    cwd: PROJECT_ROOT,
    env,
    stdio: 'inherit',
  })
}
