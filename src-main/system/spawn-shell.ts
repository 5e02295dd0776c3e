import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process'
import { closeSync, openSync, readdirSync, readlinkSync } from 'node:fs'

function terminalDescriptors(): number[] {
  if (process.platform !== 'linux') return []
  return readdirSync('/proc/self/fd')
    .map(Number)
    .filter((fd) => {
      try {
        return fd > 3 && readlinkSync(`/proc/self/fd/${fd}`).endsWith('/ptmx')
      } catch {
        return false
      }
    })
}

/**
 * Starts `/bin/sh` with pipes on these descriptors, of the first four. On Linux a child would otherwise inherit the
 * master side of every open terminal, and keep other agents' terminals alive.
 */
export function spawnShell(args: string[], pipes: readonly number[], options: SpawnOptions): ChildProcess {
  const nothing = openSync('/dev/null', 'r')
  try {
    const terminals = new Set(terminalDescriptors())
    const stdio = Array.from({ length: Math.max(3, ...terminals) + 1 }, (_, fd) => {
      if (pipes.includes(fd)) return 'pipe' as const
      return terminals.has(fd) ? nothing : ('ignore' as const)
    })
    return spawn('/bin/sh', args, { ...options, stdio })
  } finally {
    closeSync(nothing)
  }
}
