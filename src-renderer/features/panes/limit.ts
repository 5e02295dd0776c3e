const FACTORS: Record<string, number> = { '': 1, k: 1e3, m: 1e6, b: 1e9 }

/** A limit as people write it: `20`, `$7.50`, `1,500,000`, `1.5M`. Null for none, undefined for a mistake. */
export function parseLimit(text: string): number | null | undefined {
  if (!text.trim()) return null
  // A comma only groups thousands, so that `7,50` is refused rather than read as 750.
  const found = /^\$?((?:\d{1,3}(?:[,_ ]\d{3})+|\d*)(?:\.\d+)?) ?([kmb]?)$/i.exec(text.trim())
  const value = Number(found?.[1]?.replace(/[,_ ]/g, '')) * (FACTORS[found?.[2]?.toLowerCase() ?? ''] ?? 1)
  return value > 0 ? value : undefined
}
