import { execFile } from 'node:child_process'
import { type GitPlace, withoutGitLocation } from '../git/runner'

export interface ProgramResult {
  ok: boolean
  missing: boolean
  stdout: string
  stderr: string
}

const TIMEOUT_MS = 120_000

/** Runs a helper such as `gh` or `du`, with no shell. */
export function runProgram(place: GitPlace, program: string, args: string[], input = ''): Promise<ProgramResult> {
  const options = { cwd: place.cwd, env: withoutGitLocation(place.env), timeout: TIMEOUT_MS, maxBuffer: 64 << 20 }
  return new Promise((resolve) => {
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      const words = error?.killed ? `${program} gave no answer in two minutes.` : stderr.trim()
      resolve({ ok: !error, missing: error?.code === 'ENOENT', stdout, stderr: words })
    })
    child.stdin?.on('error', () => {}).end(input)
  })
}
