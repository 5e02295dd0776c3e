import { z } from 'zod'
import type { Plan } from './plan'

export interface MatchedFile {
  path: string
  /** Null when its owner is skipped. */
  slice: string | null
  count: number
  samples: { line: number; text: string }[]
}

/** A plan with what a person needs in order to edit it. */
export interface PlanDraft {
  plan: Plan
  skipped: { id: string; dir: string }[]
  /** Packages or directories that have no slice. */
  unmatched: { id: string; dir: string }[]
  /** By slice, the ids in the spec that were joined to make it. */
  members: Record<string, string[]>
  /** The first 500 files with a match. */
  matches: MatchedFile[]
  totalMatches: number | null
  totalFiles: number
  /** Ignored `.env` files that `copy` does not list. */
  copyOffers: string[]
}

const ids = z.array(z.string()).min(1)
/** Keys of the front matter; null removes one. */
const values = z.record(z.string(), z.json())

export const planEdit = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('set'), values }),
  z.strictObject({ type: z.literal('slices'), ids, values }),
  z.strictObject({ type: z.literal('merge'), ids }),
  /** Undoes a merge or, when there is none, divides the slice by directory. */
  z.strictObject({ type: z.literal('split'), id: z.string() }),
  /** Each comes after the one before it. */
  z.strictObject({ type: z.literal('order'), ids }),
  z.strictObject({ type: z.literal('add'), id: z.string(), paths: z.array(z.string()), notes: z.string().nullish() }),
  /** Removes what the spec says about these slices. */
  z.strictObject({ type: z.literal('reset'), ids }),
])

export type PlanEdit = z.infer<typeof planEdit>
