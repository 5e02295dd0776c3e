import { setTimeout as sleep } from 'node:timers/promises'

const LOOKS = 60
const BETWEEN_LOOKS_MS = 1000

/**
 * Moves to Yes in Claude Code's trust dialog. The dialog goes back to No about 150 ms after it opens, with no sign
 * that this is over, so the choice counts only once it has held from one look to the next.
 */
export async function chooseYes(text: () => string | Promise<string>, pressDown: () => unknown) {
  let wasYes = false
  for (let look = 0; look < LOOKS; look++) {
    const isYes = /❯[^❯]{0,4}Yes[^❯]*$/.test(await text())
    if (isYes && wasYes) return
    if (!isYes) await pressDown()
    wasYes = isYes
    await sleep(BETWEEN_LOOKS_MS)
  }
  throw new Error(`The trust dialog never stayed on Yes:\n${await text()}`)
}
