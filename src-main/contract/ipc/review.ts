import { z } from 'zod'
import type { PatternGroup, SliceChanges } from '../review'
import { answers } from './request'

/** `ready` adds the slices that wait for their commit. */
const scope = z.object({ ready: z.boolean() })

export const reviewRequests = {
  'review.changes': answers<SliceChanges[]>().to(scope),
  'review.patterns': answers<PatternGroup[]>().to(scope),
}
