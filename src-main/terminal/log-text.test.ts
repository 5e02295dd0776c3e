import { expect, test } from 'vitest'
import { logText } from './log-text'

const textOf = (log: string) => logText(Buffer.from(log))

test('a long log keeps every line once, and a wrapped line stays one line', async () => {
  const lines = Array.from({ length: 20_000 }, (_, at) => (at % 1000 ? `line ${at}` : `${'wide é '.repeat(100)}${at}`))
  expect(await textOf(lines.join('\r\n'))).toEqual(lines)
})

test('it reads as the terminal showed it', async () => {
  const log = '\x1b[31mred\x1b[0m\x1b[1Cword\r\n10%\r100%\r\n\x1b[?1049hmenu\x1b[?1049l\x1b]0;title\x07end\r\n'
  expect(await textOf(log)).toEqual(['red word', '100%', 'end'])
})
