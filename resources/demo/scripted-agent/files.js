import { existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { dim, pause, say, showChange, step } from './screen.js'

const IMPORT = "import { logger } from '@shop/logger'\n"
const pathOf = (file) => join(process.env.SHEAF_DIR, file)

export const read = (file) => readFileSync(pathOf(file), 'utf8')

export function callsLeft() {
  const counts = readdirSync(pathOf('src')).map((name) => read(`src/${name}`).split('console.log(').length - 1)
  return counts.reduce((sum, count) => sum + count, 0)
}

export async function search() {
  await step('Search', 'console.log')
  const count = callsLeft()
  say(dim(`  ${count} ${count === 1 ? 'match' : 'matches'}`))
  await pause(0.5)
}

function withImport(text) {
  if (!text.includes('logger.info(') || text.includes('import { logger')) return text
  if (text.includes('import { warn }')) return text.replace('import { warn }', 'import { logger, warn }')
  return IMPORT + (text.startsWith('import ') ? '' : '\n') + text
}

/** Makes each `[before, after]` change that still applies, so that a second attempt repeats nothing. */
export async function edit(file, ...changes) {
  const due = changes.filter(([before]) => read(file).includes(before))
  if (due.length === 0) return
  await step('Edit', file)
  for (const [before, after] of due) {
    writeFileSync(pathOf(file), withImport(read(file).replace(before, () => after)))
    await showChange(before, after)
  }
}

export async function create(file, text) {
  if (existsSync(pathOf(file))) return
  await step('Write', file)
  writeFileSync(pathOf(file), text)
  say(dim(`  ${text.trimEnd().split('\n').length} lines`))
  await pause(0.5)
}
