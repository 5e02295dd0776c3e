import { setTimeout as sleep } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import type { Program } from '../../terminal/types'

const STEP_MS = 100
/** Some CLIs take an Enter that follows a paste closely for part of it. */
const SETTLE_MS = 300
const SHOW_PASTE_MS = 30_000
const ENTER_AGAIN_MS = 2000
const GIVE_UP_MS = 60_000

/** At the start of a message, `!` runs a shell command and `/` one of the CLI's own. */
export const asMessage = (text: string): string => (/^(\p{L}|#+ )/u.test(text) ? text : `Your task:\n\n${text}`)

/** Text that cannot end a paste early or act as keys. The last newline closes any completion that it would open. */
export function pasteable(text: string): string {
  const plain = stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, '')
  return `${asMessage(plain).trimEnd()}\n`
}

export interface Recipient {
  program: Program
  /** False once it has ended, or a person has begun to type. */
  isAvailable(): boolean
  showsInput(screen: string): boolean
  /** Whether the CLI has taken the text, which was on this screen before Enter. */
  took(screen: string, pasted: string): Promise<boolean>
}

/** Pastes once, then presses Enter until the text is taken, and only while the box for messages is what gets it. */
export async function submit(text: string, to: Recipient): Promise<boolean> {
  const look = async (): Promise<string> => (await to.program.state()).text
  const before = await look()
  to.program.write(`\x1b[200~${text}\x1b[201~`)
  for (const began = Date.now(); to.isAvailable() && (await look()) === before; await sleep(STEP_MS)) {
    if (Date.now() - began > SHOW_PASTE_MS) return false
  }
  await sleep(SETTLE_MS)
  const pasted = await look()
  for (let began = Date.now(), enteredAt = 0; Date.now() - began < GIVE_UP_MS; await sleep(STEP_MS)) {
    const screen = await look()
    if (await to.took(screen, pasted)) return true
    if (!to.isAvailable()) return false
    if (Date.now() - enteredAt < ENTER_AGAIN_MS || !to.showsInput(screen)) continue
    to.program.write('\r')
    enteredAt = Date.now()
  }
  return false
}
