import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { followLines, parseAs } from './json-lines'

export const CHANNEL_VARIABLE = 'SHEAF_CHANNEL'

/**
 * The hook that every CLI runs. Each payload gets a file of its own, since large ones would interleave in one, and is
 * listed once it is whole. It never fails, because a CLI takes a hook's failure for a veto.
 */
export const HOOK_COMMAND = `sh -c 'cd "\${${CHANNEL_VARIABLE}:?}" && cat >$$ && echo $$ >>index' 2>/dev/null; exit 0`

export type Channel = ReturnType<typeof openChannel>

/**
 * A private folder that only one launch is told of. It is removed when that launch ends, so a late hook has nowhere to
 * write, and no socket is open for anything else to reach.
 */
export function openChannel(privateDir: string) {
  mkdirSync(privateDir, { recursive: true, mode: 0o700 })
  const dir = mkdtempSync(join(privateDir, 'channel-'))
  return {
    dir,
    /** Writes a file for this launch alone, and gives its path. */
    write(name: string, text: string): string {
      writeFileSync(join(dir, name), text, { mode: 0o600 })
      return join(dir, name)
    },
    /** Returns a function that passes on the payloads of the hooks that have run since it was last called. */
    hooks<T>(shape: z.ZodType<T>, onPayload: (payload: T) => void): () => void {
      const follow = followLines(z.int(), (pid) => {
        const file = join(dir, String(pid))
        const payload = parseAs(shape, readFileSync(file, 'utf8'))
        rmSync(file)
        if (payload !== null) onPayload(payload)
      })
      return () => follow(join(dir, 'index'))
    },
    close: (): void => rmSync(dir, { recursive: true, force: true, maxRetries: 3 }),
  }
}
