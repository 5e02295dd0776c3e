import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { npmPackage, planner } from '../../e2e/support/planning'
import { writeFiles } from '../../e2e/support/sandbox'
import { openSpec, saveSpec, viewOfText } from './plan-view'

test('the graph opens with the least coupled slices, and puts each after those it waits for', async () => {
  const { repo } = await planner({
    'package.json': JSON.stringify({ workspaces: ['*'] }),
    ...npmPackage('core'),
    ...npmPackage('lone'),
    ...npmPackage('web', { dependencies: { core: '*' } }),
  })
  const { stages } = await viewOfText(repo, '---\nwaves: [1]\n---\n# Change it\n', 'refactor.md')
  expect(stages).toEqual([
    { wave: 1, slices: ['lone'] },
    { wave: null, slices: ['core'] },
    { wave: null, slices: ['web'] },
  ])
})

test('saving keeps the file’s encoding, and never overwrites a version that the person has not seen', async () => {
  const { repo } = await planner({ 'refactor.md': '\ufeff# One\r\n' })
  const path = join(repo.root, 'refactor.md')
  const { text } = openSpec(repo, path)
  saveSpec(repo, path, `${text}Two\n`, text)
  expect(readFileSync(path, 'utf8')).toBe('\ufeff# One\r\nTwo\r\n')
  expect(() => saveSpec(repo, path, '# Mine\n', text)).toThrow('changed on disk')
  writeFiles(repo.root, { 'refactor.md': 'x'.repeat(3 << 20) })
  expect(() => saveSpec(repo, path, '# Mine\n', openSpec(repo, path).text)).toThrow('was not replaced')
})
