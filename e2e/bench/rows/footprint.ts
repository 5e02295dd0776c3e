import { setTimeout as sleep } from 'node:timers/promises'
import { inSandbox, monorepo, silentAgent, untilLive, writeSpec } from '../batch'
import { type Figure, type Options, repeat } from '../figures'
import { cpuShareOf, ownProcesses, pssOf } from '../processes'
import { type Window, approve, withApp, withBareWindow } from '../window'
import { withLiveCli } from './headless'

const CPU_SECONDS = 30
/** V8 collects the garbage of starting a run once the process has been quiet for 20 to 25 s. */
const GARBAGE_COLLECTED_MS = 35_000

/** Approves a batch in the app, and measures once every agent is live and the grid shows one's output. */
export function withLivePanes<T>(
  panes: number,
  lines: number,
  measure: (window: Window, openedInMs: number) => Promise<T>,
) {
  return inSandbox((sandbox) => {
    const repo = monorepo(sandbox, { slices: panes })
    writeSpec(sandbox, repo, silentAgent(sandbox, lines), { workers: panes, waves: [] })
    return withApp(sandbox, repo, async (window) => {
      const approvedAt = await approve(window.page)
      await untilLive(sandbox, panes)
      await window.page.waitForFunction(() => document.querySelector('.xterm-rows')?.textContent?.includes('this is'))
      return measure(window, Date.now() - approvedAt)
    })
  })
}

/** The page records when it drew its largest content, so nothing has to watch the start. */
async function secondsToUsable({ page, spawnedAt }: Window) {
  const paintedAt = await page.evaluate(
    () =>
      new Promise<number>((resolve) => {
        const report = (list: PerformanceObserverEntryList) =>
          resolve(performance.timeOrigin + Math.max(...list.getEntries().map(({ startTime }) => startTime)))
        new PerformanceObserver(report).observe({ type: 'largest-contentful-paint', buffered: true })
      }),
  )
  return (paintedAt - spawnedAt) / 1000
}

export async function launch(options: Options): Promise<Figure[]> {
  const { bare, own } = await repeat(options, async () => ({
    bare: await withBareWindow(secondsToUsable),
    own: await inSandbox((sandbox) => withApp(sandbox, null, secondsToUsable)),
  }))
  const baseline = { name: 'bare window', samples: bare }
  return [{ measure: 'Launch to a usable window', unit: 's', samples: own, baseline, target: { times: 1.3 } }]
}

export async function open(options: Options): Promise<Figure[]> {
  const { samples } = await repeat(options, () => withLivePanes(32, 0, async (_, ms) => ({ samples: ms / 1000 })))
  return [{ measure: 'Approve to 32 live panes', unit: 's', samples, target: { most: 3 } }]
}

export async function appMemory(options: Options): Promise<Figure[]> {
  const settledPss = async ({ pid }: Window) => {
    await sleep(GARBAGE_COLLECTED_MS)
    return pssOf(ownProcesses(pid))
  }
  const { bare, few, many } = await repeat(options, async () => ({
    bare: await withBareWindow(settledPss),
    few: await withLivePanes(32, 2000, settledPss),
    many: await withLivePanes(256, 2000, settledPss),
  }))
  const common = { unit: 'MB', baseline: { name: 'bare window', samples: bare } }
  return [
    { ...common, measure: "The app's PSS, 32 live panes of 2,000 lines", samples: few, target: { times: 1.3 } },
    { ...common, measure: "The app's PSS, 256 live panes of 2,000 lines", samples: many, target: { times: 1.9 } },
  ]
}

export async function idle(options: Options): Promise<Figure[]> {
  const { cli, app } = await repeat(options, async () => ({
    cli: await withLiveCli(32, (pid) => cpuShareOf([pid], CPU_SECONDS)),
    app: await withLivePanes(32, 2000, async ({ pid }) => {
      await sleep(GARBAGE_COLLECTED_MS)
      return cpuShareOf(ownProcesses(pid), CPU_SECONDS)
    }),
  }))
  const common = { unit: '% of a core', target: { most: 2 } }
  return [
    { ...common, measure: "The CLI's CPU, 32 silent agents", samples: cli },
    { ...common, measure: "The app's CPU, 32 silent agents", samples: app },
  ]
}
