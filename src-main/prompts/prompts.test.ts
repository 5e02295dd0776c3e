import { expect, test } from 'vitest'
import { fill, patchBlock } from './sections'

test('a spec that looks like a template stays as it was written', () => {
  expect(fill('{{change}}\n\n{{note}}\n\n{{rules}}', { change: 'Use {{rules}} and $&', rules: 'R' })).toBe(
    'Use {{rules}} and $&\n\nR',
  )
})

test('one huge file does not crowd the others out of a diff, and no diff closes its own fence', () => {
  const file = (name: string, body: string) => `diff --git a/${name} b/${name}\n+${body}\n`
  const block = patchBlock(file('huge', 'x'.repeat(5000)) + file('small', '```'), 1000)
  expect(block).toContain(`\`\`\`\`diff\n${file('small', '```')}\`\`\`\``)
  expect(block).toMatch(/too long to show[^]*a\/huge/)
  expect(block).not.toContain('xxx')
})
