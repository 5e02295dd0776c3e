import { readFileSync, renameSync, writeFileSync } from 'node:fs'
import { z } from 'zod'
import { preferences } from '../contract/ipc/window'

const { shape } = preferences

// Each field falls back on its own, so that one bad value does not cost the rest.
const stored = z.object({
  preferences: z
    .object({
      theme: shape.theme.catch('system'),
      layout: shape.layout.catch('grid'),
      inlineDiff: shape.inlineDiff.catch(false),
      notifications: shape.notifications.catch(true),
      keys: shape.keys.catch({}),
    })
    .catch({ theme: 'system', layout: 'grid', inlineDiff: false, notifications: true, keys: {} }),
  window: z
    .object({ x: z.int(), y: z.int(), width: z.int(), height: z.int(), maximized: z.boolean() })
    .nullable()
    .catch(null),
  /** Roots of repositories, most recent first. */
  recent: z.array(z.string()).catch([]),
  /** The unfinished runs that the app was driving, which it takes up again at its next launch. */
  driving: z.array(z.object({ root: z.string(), name: z.string() })).catch([]),
})

type Stored = z.infer<typeof stored>

export interface Settings {
  get(): Stored
  set(change: Partial<Stored>): void
}

function read(file: string): Stored {
  try {
    return stored.parse(JSON.parse(readFileSync(file, 'utf8').replace(/^\uFEFF/, '')))
  } catch {
    return stored.parse({})
  }
}

export function openSettings(file: string): Settings {
  let current = read(file)
  return {
    get: () => current,
    set(change) {
      current = { ...current, ...change }
      try {
        writeFileSync(`${file}.new`, `${JSON.stringify(current, null, 2)}\n`, { mode: 0o600 })
        renameSync(`${file}.new`, file)
      } catch (error) {
        // A full disk must not stop a run over a window's position. The next change writes it all again.
        console.error('The settings could not be saved:', error)
      }
    },
  }
}
