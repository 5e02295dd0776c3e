import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { startSheaf } from '../../support/cli'
import { inSandbox, monorepo, silentAgent, untilLive, writeSpec } from '../batch'
import { type Figure, type Options, repeat } from '../figures'
import { peakRssOf } from '../processes'

export const SETTLE_MS = 5000

/** Runs the CLI until that many agents are live and have printed 2,000 lines each, then measures it. */
export function withLiveCli<T>(agents: number, measure: (pid: number) => T | Promise<T>) {
  return inSandbox(async (sandbox) => {
    const repo = monorepo(sandbox, { slices: agents })
    writeSpec(sandbox, repo, silentAgent(sandbox, 2000), { workers: agents, waves: [] })
    const cli = startSheaf(sandbox, repo, ['run', '--yes'])
    try {
      await untilLive(sandbox, agents)
      await sleep(SETTLE_MS)
      return await measure(cli.pid)
    } finally {
      cli.kill('SIGTERM')
      await cli.ended
    }
  })
}

async function bareNode() {
  const node = spawn(process.execPath, ['-e', 'console.log(); process.stdin.resume()'], { env: {} })
  await once(node.stdout, 'data')
  const peak = peakRssOf(node.pid as number)
  node.stdin.end()
  return peak
}

export async function cliMemory(options: Options): Promise<Figure[]> {
  const { bare, few, many } = await repeat(options, async () => ({
    bare: await bareNode(),
    few: await withLiveCli(32, peakRssOf),
    many: await withLiveCli(256, peakRssOf),
  }))
  const common = { unit: 'MB', baseline: { name: 'bare Node', samples: bare } }
  return [
    { ...common, measure: "The CLI's peak RSS, 32 live agents", samples: few, target: { most: 110 } },
    { ...common, measure: "The CLI's peak RSS, 256 live agents", samples: many, target: { most: 220 } },
  ]
}
