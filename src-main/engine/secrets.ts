import { readFileSync, statSync } from 'node:fs'
import { join } from 'node:path'

const LARGEST_FILE = 256 * 1024
/** Shorter values are words such as `true` or `test`, and hiding those would garble every message. */
const SHORTEST_SECRET = 8
const ORDINARY = /^(development|production|localhost|127\.0\.0\.1|disabled)$/

/** Hides the values in copied files from text that is stored, reported or sent to an agent. */
export function secretHider(root: string, copy: readonly string[]): (text: string) => string {
  const values = copy.flatMap((path) => {
    const stats = statSync(join(root, path), { throwIfNoEntry: false })
    if (!stats?.isFile() || stats.size > LARGEST_FILE) return []
    return readFileSync(join(root, path), 'utf8')
      .split(/\r?\n/)
      .filter((line) => !/^\s*#/.test(line))
      .map((line) => line.replace(/^\s*(export\s+)?"?[\w./:-]+"?\s*(=|:\s)/, '').replace(/\s+#.*$/, ''))
      .map((value) => value.trim().replace(/^["']|["'],?$/g, ''))
      .filter((value) => value.length >= SHORTEST_SECRET && !ORDINARY.test(value))
  })
  values.sort((a, b) => b.length - a.length)
  return (text) => values.reduce((hidden, value) => hidden.replaceAll(value, '[hidden]'), text)
}
