import { readFileSync } from 'node:fs'

export function isAlive(pid: number) {
  try {
    process.kill(pid, 0)
    // A container's first process may never collect an orphan that has ended.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))
  } catch {
    return false
  }
}
