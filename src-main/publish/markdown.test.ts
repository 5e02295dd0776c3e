import { marked } from 'marked'
import { expect, test } from 'vitest'
import { code, markdownTable, prose } from './markdown'

test('text from agents and file names stays text, in one cell', () => {
  const text = '<img src=x> [a](b) **c** `d` | e\n# f @team fixes #1'
  const html = marked.parse(markdownTable(['A', 'B'], [[prose(text), code(text)]]), { async: false })
  expect(html.match(/<(?!\/)\w+/g)?.slice(-3)).toEqual(['<td', '<td', '<code'])
  expect(html.match(/\| e # f/g)).toHaveLength(2)
  expect(prose(text)).not.toMatch(/@team|#1/)
})
