import { execFile } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join, resolve } from 'node:path'
import { promisify } from 'node:util'
import { messageOf, refuse } from '../../contract/problem'
import { fallbackExecutable, installFallback } from './fallback'

const DOWNLOAD_TIMEOUT_MS = 10 * 60_000

function electronPackageDir(): string | null {
  try {
    return dirname(createRequire(import.meta.url).resolve('electron/package.json'))
  } catch {
    return null
  }
}

function officialExecutable(packageDir: string | null): string | null {
  if (packageDir === null || !existsSync(join(packageDir, 'path.txt'))) return null
  const executable = join(packageDir, 'dist', readFileSync(join(packageDir, 'path.txt'), 'utf8'))
  return existsSync(executable) ? executable : null
}

async function downloadOfficial(packageDir: string | null): Promise<string> {
  if (packageDir === null) throw new Error('the electron package is not installed')
  await promisify(execFile)(process.execPath, [join(packageDir, 'install.js')], { timeout: DOWNLOAD_TIMEOUT_MS })
  const executable = officialExecutable(packageDir)
  if (executable === null) throw new Error('it left no program behind')
  return executable
}

/** The line of a child's output that says what went wrong, without its stack. */
function causeOf(error: unknown): string {
  const lines = messageOf(error).split('\n')
  return (lines.find((line) => /^\w*Error\b/.test(line)) ?? lines[0] ?? '').trim()
}

/** The path of an Electron program: the one named by `SHEAF_ELECTRON`, the official download, or conda-forge's build. */
export async function provideElectron(): Promise<string> {
  const chosen = process.env.SHEAF_ELECTRON
  if (chosen) {
    if (existsSync(chosen)) return resolve(chosen)
    refuse('no-electron', `SHEAF_ELECTRON names ${chosen}, which does not exist.`, 'Correct it, or unset it.')
  }
  // The command of a packaged app runs on that app's own Electron.
  if (process.versions.electron) return process.execPath
  const packageDir = electronPackageDir()
  const present = officialExecutable(packageDir) ?? fallbackExecutable()
  if (present) return present

  process.stderr.write('Downloading Electron. This happens once.\n')
  try {
    return await downloadOfficial(packageDir)
  } catch (error) {
    const cause = `Electron's own download failed (${causeOf(error)})`
    process.stderr.write(`${cause}. Trying the runtime from conda-forge.\n`)
    return installFallback().catch((fallbackError: unknown) =>
      refuse(
        'no-electron',
        `${cause}, and so did the runtime from conda-forge (${causeOf(fallbackError)}).`,
        'Connect to the network and try again, or set SHEAF_ELECTRON to an Electron program, version 41 or later. Every other `sheaf` command works without it.',
      ),
    )
  }
}
