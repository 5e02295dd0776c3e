import type { KnownAgent } from '../contract/plan'
import type { Usage } from '../contract/run'

export const NOTHING: Usage = { input: 0, output: 0, cached: 0, usd: null }

export function sumUsage(parts: Usage[]): Usage | null {
  if (parts.length === 0) return null
  return parts.reduce((a, b) => ({
    input: a.input + b.input,
    output: a.output + b.output,
    cached: a.cached + b.cached,
    usd: a.usd === null && b.usd === null ? null : (a.usd ?? 0) + (b.usd ?? 0),
  }))
}

/** The spec's prices win over the CLI's own figure, which for a local model would be made up. */
export function priced(usage: Usage, { prices, local }: KnownAgent): Usage {
  if (!prices) return local ? { ...usage, usd: null } : usage
  const usd = (usage.input * prices.input + usage.output * prices.output + usage.cached * prices.cached) / 1e6
  return { ...usage, usd }
}

/** Turns totals, which a CLI may repeat or raise, into what is new. Null when nothing is. */
export function usageLedger(): (key: string, total: Usage) => Usage | null {
  const totals = new Map<string, Usage>()
  return (key, total) => {
    const before = totals.get(key) ?? NOTHING
    const gain = (now: number, then: number): number => Math.max(0, now - then)
    const gained = {
      input: gain(total.input, before.input),
      output: gain(total.output, before.output),
      cached: gain(total.cached, before.cached),
      usd: total.usd === null ? null : gain(total.usd, before.usd ?? 0),
    }
    totals.set(key, sumUsage([before, gained]) ?? before)
    return gained.input || gained.output || gained.cached || gained.usd ? gained : null
  }
}
