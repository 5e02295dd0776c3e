import { readFileSync, readdirSync, readlinkSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

const TICKS_PER_SECOND = 100

/** A process may end between two looks. */
function orElse<T>(read: () => T, gone: T) {
  try {
    return read()
  } catch {
    return gone
  }
}

const read = (pid: number, name: string) => orElse(() => readFileSync(`/proc/${pid}/${name}`, 'latin1'), '')
const programOf = (pid: number) => orElse(() => readlinkSync(`/proc/${pid}/exe`), '')
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0)

/** The fields of `stat` from the third, the state, on. */
function statOf(pid: number) {
  const stat = read(pid, 'stat')
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ')
}

const megabytes = (text: string, field: string) =>
  Number(new RegExp(`^${field}:\\s*(\\d+)`, 'm').exec(text)?.[1] ?? 0) / 1024

/** A process and its descendants, as far as `belongs` lets the walk go. */
export function processTree(root: number, belongs = (_pid: number) => true) {
  const pids = readdirSync('/proc').map(Number).filter(Boolean)
  const parents = new Map(pids.map((pid) => [pid, Number(statOf(pid)[1])]))
  const below = (parent: number): number[] => [
    parent,
    ...pids.filter((pid) => parents.get(pid) === parent && belongs(pid)).flatMap(below),
  ]
  return below(root)
}

/** Electron's own processes, without agents, git or checks. */
export const ownProcesses = (root: number) => processTree(root, (pid) => programOf(pid) === programOf(root))

const rollup = (field: string) => (pids: number[]) =>
  sum(pids.map((pid) => megabytes(read(pid, 'smaps_rollup'), field)))

export const pssOf = rollup('Pss')

/** The part of PSS that is mapped from files, such as the program's code. */
export const filePssOf = rollup('Pss_File')

export const swapOf = rollup('SwapPss')

export const peakRssOf = (pid: number) => megabytes(read(pid, 'status'), 'VmHWM')

export const descriptorsOf = (pids: number[]) =>
  sum(pids.map((pid) => orElse(() => readdirSync(`/proc/${pid}/fd`).length, 0)))

/** Percent of one core over a span, counting the helpers that these processes start and wait for, such as git. */
export async function cpuShareOf(pids: number[], seconds: number) {
  const ticks = () => sum(pids.map((pid) => sum(statOf(pid).slice(11, 15).map(Number))))
  const before = ticks()
  await sleep(seconds * 1000)
  return (100 * (ticks() - before)) / TICKS_PER_SECOND / seconds
}
