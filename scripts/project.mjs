// What `npm start`, `npm test` and `npm run bench` share. It runs on a fresh clone, so it imports only Node's own modules.
import { spawnSync } from 'node:child_process'
import { existsSync, lstatSync, readFileSync } from 'node:fs'
import { constants } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'

export const ROOT = fileURLToPath(new URL('..', import.meta.url))

export const say = (text) => process.stderr.write(`${text}\n`)

export function fail(message, hint) {
  say(`Error: ${message}\nNext: ${hint}`)
  process.exit(1)
}

/** Runs a program on this terminal and gives its exit code. Ctrl+C is the program's to handle, and ends the script. */
export function run(program, args, { env, cwd = ROOT } = {}) {
  const wait = () => {}
  process.on('SIGINT', wait)
  const { status, signal, error } = spawnSync(program, args, { cwd, env: { ...process.env, ...env }, stdio: 'inherit' })
  process.off('SIGINT', wait)
  if (error) fail(`${program} could not be started (${error.message}).`, `Install ${program}, then try again.`)
  const code = status ?? 128 + constants.signals[signal]
  if (code === 130) process.exit(code)
  return code
}

function requireSupportedSystem() {
  if (process.platform === 'win32') fail('Sheaf runs on Linux and macOS.', 'On Windows, clone it inside WSL.')
  // Which is true from 20.19 and from 22.12 on, the versions that the build needs.
  if (!process.features.require_module) {
    fail(`This is Node ${process.versions.node}, which is too old.`, 'Install Node 20.19, or 22.12 or later.')
  }
}

function dependenciesAreCurrent() {
  const record = join(ROOT, 'node_modules', '.package-lock.json')
  if (!existsSync(record)) return false
  const packagesOf = (file) => JSON.parse(readFileSync(file, 'utf8')).packages
  const installed = packagesOf(record)
  return Object.entries(packagesOf(join(ROOT, 'package-lock.json'))).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  )
}

function installDependencies() {
  if (dependenciesAreCurrent()) return
  // `npm ci` would empty the folder that the link points to.
  if (lstatSync(join(ROOT, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) {
    fail('node_modules is a link, and does not match package-lock.json.', 'Update its target, or remove the link.')
  }
  say('Installing dependencies.')
  if (run('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error']) !== 0) {
    fail('The dependencies could not be installed.', 'Fix what npm reports above, then try again.')
  }
}

export function installAndBuild() {
  requireSupportedSystem()
  installDependencies()
  say('Building.')
  if (run('npm', ['run', '--silent', 'build', '--', '--logLevel', 'warn'], { env: { NODE_ENV: 'production' } }) !== 0) {
    fail('The build failed.', 'Fix what it reports above, then try again.')
  }
}
