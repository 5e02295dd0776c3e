import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createEmulator } from './emulator'
import { wholeCharacters } from './history'
import { lazyEmulator } from './lazy-emulator'

const size = { cols: 200, rows: 5 }
const PIECES = ['one', 'é…', ' ', '\r\n', '\r', '\r\x1b[K', '\x1b[1;31m', '\x1b[0m']
const TERMINAL_PIECES = ['\b', '\x1b[A', '\x1b[6n', '\x1b]0;title\x07', '\x1b[?1049h']

async function outcome(make, chunks) {
  const heard = []
  const hear = (what) => heard.push(what)
  let shown = Buffer.alloc(0)
  const emulator = make(() => shown, { reply: hear, title: hear, notification: hear })
  for (const chunk of chunks.map(wholeCharacters())) {
    emulator.write(chunk, () => {})
    shown = Buffer.concat([shown, chunk])
  }
  const { text } = await emulator.whenParsed(emulator.state)
  return { text: text.replace(/ +$/gm, ''), heard }
}

test('however output is cut up, it shows and answers what a terminal that was there all along does', async () => {
  const piece = fc.oneof({ arbitrary: fc.constantFrom(...PIECES), weight: 12 }, fc.constantFrom(...TERMINAL_PIECES))
  const property = fc.asyncProperty(
    fc.array(piece, { maxLength: 40, size: 'max' }),
    fc.integer({ min: 1, max: 9 }),
    async (pieces, step) => {
      const bytes = Buffer.from(pieces.join(''))
      const chunks = Array.from({ length: Math.ceil(bytes.length / step) }, (_, n) =>
        bytes.subarray(n * step, (n + 1) * step),
      )
      expect(await outcome((seed, events) => lazyEmulator(size, seed, events), chunks)).toEqual(
        await outcome((seed, events) => createEmulator(size, seed(), events), [bytes]),
      )
    },
  )
  await fc.assert(property, { seed: 1, numRuns: 300 })
})
