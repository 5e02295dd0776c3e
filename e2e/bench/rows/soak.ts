import { ok } from 'node:assert'
import { setTimeout as sleep } from 'node:timers/promises'
import { sheaf } from '../../support/cli'
import { writeFiles } from '../../support/sandbox'
import { CHATTER_SWITCH, chattyAgent, inSandbox, monorepo, writeSpec } from '../batch'
import type { Figure, Options } from '../figures'
import { descriptorsOf, filePssOf, ownProcesses, processTree, pssOf, swapOf } from '../processes'
import { approve, withApp } from '../window'

const AGENTS = 32
const BYTES_PER_SECOND = 10_000
const SAMPLES = 15

/** One long run of the app, so its samples are looks within a window of time, not repeated runs. */
export function soak({ soakMinutes }: Options): Promise<Figure[]> {
  const length = soakMinutes * 60_000
  const turnSeconds = Math.max(20, soakMinutes * 2)
  // More than can finish, so that as many agents are at work in the last minute as in the first.
  const slices = AGENTS * (Math.ceil(length / 1000 / turnSeconds) + 3)
  return inSandbox((sandbox) => {
    const repo = monorepo(sandbox, { slices })
    writeSpec(sandbox, repo, chattyAgent(sandbox, BYTES_PER_SECOND, turnSeconds), {
      workers: AGENTS,
      waves: [],
      land: 'auto',
    })
    writeFiles(sandbox.dir, { [CHATTER_SWITCH]: '' })
    return withApp(sandbox, repo, async ({ page, pid }) => {
      const startedAt = await approve(page)
      let mostMapped = 0
      // The kernel drops and swaps pages when it likes, which would hide growth, so those still count.
      const memoryOf = (pids: number[]) => {
        const mapped = filePssOf(pids)
        mostMapped = Math.max(mostMapped, mapped)
        return pssOf(pids) - mapped + mostMapped + swapOf(pids)
      }
      const lookAround = async (end: number) => {
        const looks = { memory: [] as number[], descriptors: [] as number[], processes: [] as number[] }
        for (let left = SAMPLES - 1; left >= 0; left--) {
          await sleep(Math.max(0, startedAt + end - (left * length) / 30 / SAMPLES - Date.now()))
          const own = ownProcesses(pid)
          looks.memory.push(memoryOf(own))
          looks.descriptors.push(descriptorsOf(own))
          looks.processes.push(processTree(pid).length)
        }
        return looks
      }
      const early = await lookAround(length / 6)
      const late = await lookAround(length)
      const states = (await sheaf(sandbox, repo, ['status', '--json'])).json.slices.map(({ state }) => state)
      const landed = states.filter((state) => state === 'landed').length
      ok(landed > AGENTS && states.includes('waiting') && !states.includes('needs-you'), 'Slices did not turn over.')
      const figure = (name: keyof typeof late, unit: string) => ({
        measure: `Soak, ${name} at minute ${soakMinutes}, ${landed} slices landed`,
        unit,
        samples: late[name],
        baseline: { name: `minute ${Number((soakMinutes / 6).toFixed(1))}`, samples: early[name] },
        target: { times: 1.1 },
      })
      return [figure('memory', 'MB'), figure('descriptors', ''), figure('processes', '')]
    })
  })
}
