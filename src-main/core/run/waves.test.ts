import { expect, test } from 'vitest'
import { planOf, simulate } from '../../../e2e/support/simulated-run'

test('a later wave is not lost while the slice that it waits for is with a person', () => {
  const after = ['s0']
  const opened: string[][] = []
  const plan = planOf([{}, { after }, { after }, { after }], { waves: [1, 2], land: 'review' })
  const run = simulate(plan, {}, (event) => event.type === 'wave-opened' && opened.push(event.members))
  run.settle()
  run.dispatch({ type: 'command', command: { type: 'commit', slice: 's0' } })
  expect(run.settle().slices.map(({ stage }) => stage)).toEqual(['landed', 'ready', 'ready', 'ready'])
  expect(opened).toEqual([['s0'], ['s1', 's2']])
})
