import type { ChangeSize } from './checks'
import type { Usage } from './run'

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? noun : nouns}`
}

const compact = new Intl.NumberFormat('en', { notation: 'compact' })

export const formatCount = (count: number): string => compact.format(count).replace('K', 'k')

export const totalTokens = (usage: Usage): number => usage.input + usage.output + usage.cached

export function formatTokens(usage: Usage | null): string {
  return usage ? `${formatCount(totalTokens(usage))} tokens` : 'tokens unknown'
}

export function formatDollars(usd: number): string {
  return usd > 0 && usd < 0.005 ? '<$0.01' : `$${usd.toFixed(2)}`
}

export function formatBytes(bytes: number): string {
  const megabytes = bytes / 2 ** 20
  if (megabytes >= 1000) return `${(megabytes / 1024).toFixed(1)} GB`
  return megabytes >= 1 ? `${Math.round(megabytes)} MB` : `${Math.ceil(bytes / 1024)} KB`
}

export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000))
  const minutes = Math.floor(seconds / 60)
  const two = (value: number): string => String(value % 60).padStart(2, '0')
  if (minutes >= 60) return `${Math.floor(minutes / 60)}h ${two(minutes)}m`
  return minutes > 0 ? `${minutes}m ${two(seconds)}s` : `${seconds}s`
}

export const formatSize = ({ added, removed }: ChangeSize): string => `+${added} −${removed}`
