import { expect, onTestFinished, test } from 'vitest'
import { provideRealAgent } from '../../support/agents/real-agent'
import { edit } from '../../support/agents/script'
import { chooseYes } from '../../support/agents/trust-dialog'
import { statesOf, threePackages } from '../../support/three-packages'

test('a person answers the trust dialog on the terminal once, and a larger budget lets the run go on', async () => {
  const prices = { input: 1000, output: 1000, cached: 1000 }
  const slices = { lib: { notes: 'Slice=lib' }, app: { notes: 'Slice=app' }, tool: { skip: true } }
  const batch = threePackages('', { agent: { use: 'claude', prices }, budget: { tokens: 1 }, slices })
  const model = await provideRealAgent(batch.sandbox, 'claude', {
    trust: [],
    script: ({ prompt }) => edit(`packages/${/Slice=(\w+)/.exec(prompt)?.[1]}/code.txt`, 'OLD', 'NEW'),
  })
  onTestFinished(model.close)

  const terminal = batch.onTerminal('run', '--yes')
  await terminal.waitFor(/claude asks something before it starts.*No,\s*exit/s)
  expect(model.turns).toEqual([])
  await chooseYes(terminal.text, () => terminal.type('\x1b[B'))
  terminal.type('\r')
  expect(await terminal.ended).toBe(1)
  expect(terminal.text()).toMatch(/Tokens +Cost.*sheaf resume --budget-tokens/s)

  expect((await batch.sheaf('resume', '--json')).json.pause.kind).toBe('budget')
  const { code, json } = await batch.sheaf('resume', '--budget-tokens', '1.5M', '--json')
  expect([code, statesOf(json)]).toEqual([0, { lib: 'landed', app: 'landed' }])
  expect(json.tokens).toEqual(model.tokens)
})
