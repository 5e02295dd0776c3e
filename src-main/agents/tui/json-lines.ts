import { closeSync, openSync, readSync, readdirSync, statSync } from 'node:fs'
import { join } from 'node:path'
import type { z } from 'zod'

const NEWLINE = 0x0a
const chunk = Buffer.allocUnsafe(256 * 1024)

/** Null unless the text is JSON of that shape: a CLI writes much that Sheaf has no use for. */
export function parseAs<T>(shape: z.ZodType<T>, text: string): T | null {
  try {
    return shape.safeParse(JSON.parse(text)).data ?? null
  } catch {
    return null
  }
}

/** The paths in a folder that may not exist yet. */
export function filesIn(dir: string, pattern: RegExp): string[] {
  if (!statSync(dir, { throwIfNoEntry: false })) return []
  return readdirSync(dir).flatMap((name) => (pattern.test(name) ? [join(dir, name)] : []))
}

/** Returns a reader of growing files: each call passes on the whole lines that a file has gained. */
export function followLines<T>(shape: z.ZodType<T>, onRow: (row: T, file: string) => void): (file: string) => void {
  const places = new Map<string, { offset: number; partial: Buffer[] }>()
  return (file) => {
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0
    const known = places.get(file)
    // A file that has shrunk was rewritten.
    const place = known && known.offset <= size ? known : { offset: 0, partial: [] }
    places.set(file, place)
    if (place.offset === size) return
    const fd = openSync(file, 'r')
    try {
      for (let length; (length = readSync(fd, chunk, 0, chunk.length, place.offset)) > 0;) {
        place.offset += length
        let rest = Buffer.from(chunk.subarray(0, length))
        for (let end; (end = rest.indexOf(NEWLINE)) >= 0; rest = rest.subarray(end + 1)) {
          const row = parseAs(shape, Buffer.concat([...place.partial.splice(0), rest.subarray(0, end)]).toString())
          if (row !== null) onRow(row, file)
        }
        if (rest.length > 0) place.partial.push(Buffer.from(rest))
      }
    } finally {
      closeSync(fd)
    }
  }
}
