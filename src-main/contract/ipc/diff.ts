import { z } from 'zod'
import { type Changes, type FileSides, MAX_SHOWN_BYTES } from '../review'
import { answers } from './request'

const pane = z.string().min(1).max(510)
const blob = z
  .string()
  .regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/)
  .nullable()
const mode = z.string().regex(/^[0-7]{6}$/)

/** A file of a pane's diff, in the version that the person saw. */
const seenFile = z.object({ pane, path: z.string().min(1).max(10_000), blob })

export const diffRequests = {
  /** Null until the pane's agent has started. */
  'diff.changes': answers<Changes | null>().to(z.object({ pane })),
  'diff.sides': answers<FileSides>().to(z.object({ oldBlob: blob, oldMode: mode, newBlob: blob, newMode: mode })),
  'diff.save': answers().to(seenFile.extend({ text: z.string().max(4 * MAX_SHOWN_BYTES) })),
  'diff.revert': answers().to(seenFile),
}
