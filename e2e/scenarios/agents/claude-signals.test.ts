import { readFileSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { eventually } from '../../support/agent-session'
import { setUpAgent } from '../../support/agents/adapter-tests'
import { edit } from '../../support/agents/script'

function latch() {
  let open = () => {}
  const opened = new Promise<void>((resolve) => (open = resolve))
  return { open, opened }
}

test('a subagent that finishes, and the silence after it, do not finish the turn', async () => {
  const [subagent, main] = [latch(), latch()]
  const { model, read, start } = await setUpAgent('claude', async ({ prompt, prompts }) => {
    if (prompt.includes('<task-notification>')) return main.opened.then(() => edit('a.txt', 'one', 'two'))
    if (prompts[0]?.includes('Look around')) return subagent.opened.then(() => [{ read: 'a.txt' }])
    const input = { description: 'Look', prompt: 'Look around.', subagent_type: 'general-purpose' }
    return [{ tool: 'Agent', input: { ...input, run_in_background: true } }, { say: 'Waiting for the subagent.' }]
  })
  const agent = await start()
  await eventually(async () => expect(await agent.screen.text()).toContain('Waiting for the subagent.'))
  // Each silence is longer than any wait that follows a real end of turn.
  await sleep(4000)
  subagent.open()
  await eventually(() => expect(model.turns.at(-1)?.prompt).toContain('<task-notification>'))
  await sleep(4000)
  expect(agent.story()).toEqual(['started', 'turn-started'])
  main.open()
  await agent.next('finished')
  expect(read('a.txt')).toBe('two\n')
  expect(agent.story()).toEqual(['started', 'turn-started', 'finished'])
  expect(agent.usage()).toMatchObject(model.tokens)
})

test('its spinner counts as stuck, and Esc leaves it waiting for a person', async () => {
  const { start } = await setUpAgent('claude', ({ results }) =>
    results.length === 0 ? [{ read: 'a.txt' }] : latch().opened.then(() => []),
  )
  const agent = await start({ stuckAfterMs: 3000 })
  await eventually(() => expect(agent.usage()?.output).toBeGreaterThan(0))
  await eventually(() => expect(agent.signals.at(-1)).toMatchObject({ attention: { kind: 'stuck' } }))
  agent.screen.type('\x1b')
  await eventually(() => expect(agent.signals.at(-1)).toMatchObject({ attention: { kind: 'waiting' } }))
  expect(agent.all('finished')).toEqual([])
})

test('a question is the reason given for waiting', async () => {
  const options = ['pino', 'winston'].map((label) => ({ label, description: label }))
  const questions = [{ question: 'Which logger?', header: 'Logger', multiSelect: false, options }]
  const { start } = await setUpAgent('claude', () => [{ tool: 'AskUserQuestion', input: { questions } }])
  expect((await (await start()).next('attention')).attention).toEqual({ kind: 'waiting', message: 'Which logger?' })
})

test("feedback is not glued to a person's draft, and the person's own message is a turn", async () => {
  const { model, start } = await setUpAgent('claude', () => [])
  const agent = await start()
  await agent.next('finished')
  agent.screen.type('My own words')
  expect(await agent.followUp('The tests fail.')).toBe(false)
  agent.screen.type('\r')
  await agent.next('finished', 2)
  expect(model.turns.at(-1)?.prompts.map((text) => text.trim())).toEqual(['Make the change.', 'My own words'])
})

test("dollars are Claude Code's own figure, counted once across a resume, unless the spec gives prices", async () => {
  const { sandbox, model, start } = await setUpAgent('claude', () => [])
  const spend = async (options) => {
    const agent = await start(options)
    await agent.next('finished')
    const atFinish = agent.usage()
    await agent.close()
    expect(agent.usage()).toEqual(atFinish)
    return { id: agent.all('conversation')[0].id, ...atFinish }
  }
  const first = await spend({})
  const second = await spend({ resume: first.id })
  const projects = join(sandbox.home, '.claude/projects')
  const file = readdirSync(projects, { recursive: true, encoding: 'utf8' }).find((path) =>
    path.endsWith(`${first.id}.jsonl`),
  )
  const transcript = readFileSync(join(projects, file), 'utf8')
  const recorded = Number([...transcript.matchAll(/"totalCostUSD":([\d.]+)/g)].at(-1)[1])
  expect(Math.min(first.usd, second.usd)).toBeGreaterThan(0)
  expect(first.usd + second.usd).toBeCloseTo(recorded, 9)

  const third = await spend({ agent: { ...model.agent, prices: { input: 1e6, output: 2e6, cached: 0 } } })
  expect(third.usd).toBe(third.input + 2 * third.output)
})
