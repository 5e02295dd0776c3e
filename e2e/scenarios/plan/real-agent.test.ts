import { readFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { provideRealAgent } from '../../support/agents/real-agent'
import { sheaf } from '../../support/cli'
import { npmPackage } from '../../support/planning'
import { testSandbox } from '../../support/test-sandbox'

test('from one sentence, a real agent CLI reads the code and proposes a plan', async () => {
  const sandbox = testSandbox()
  const repo = sandbox.repo({ 'package.json': '{"workspaces":["p/*"]}', ...npmPackage('p/a'), ...npmPackage('p/b') })
  const slice = { paths: [], merge: [], after: [], first: false, skip: false }
  const answer = {
    summary: 'Two packages use it.',
    title: 'Retire OLD',
    guidance: 'Call `fresh()`.',
    find: '\\bOLD\\b',
    include: [],
    exclude: [],
    order: 'dependencies',
    slices: [
      { ...slice, id: 'fresh', paths: ['p/fresh/**'], first: true, notes: 'Export fresh.' },
      { ...slice, id: 'b', notes: 'Mind the default: "x".' },
    ],
  }
  const script = () => [{ read: 'p/a/src/index.js' }, { answer }]
  const model = await provideRealAgent(sandbox, 'codex', { trust: [repo], script })
  onTestFinished(model.close)

  const { json } = await sheaf(sandbox, repo, ['plan', '--ask', 'Replace OLD everywhere', '--save', '--json'])
  expect(json).toMatchObject({
    name: 'retire-old',
    slices: [{ id: 'fresh' }, { id: 'a', after: ['fresh'], matches: 1 }, { id: 'b', notes: 'Mind the default: "x".' }],
  })
  expect(model.turns.at(-1).results[0]).toContain('// OLD')
  expect(readFileSync(`${repo}/refactor.md`, 'utf8')).toMatch(
    /# Retire OLD\n\nReplace OLD everywhere\n[^]*Call `fresh\(\)`/,
  )
})
