import { expect, test } from 'vitest'
import { shellBatch } from '../../support/shell-batch'

test('a suite that fails only once is not green and blames nobody, and resuming runs it again', async () => {
  const batch = shellBatch({ packages: ['a', 'b'], spec: { suite: '! mkdir "$MARKS/failed-once"' } })
  const first = await batch.run()
  expect([first.code, first.json.suite]).toEqual([1, 'failed'])
  expect(first.json.slices.map(({ reason }: { reason: string | null }) => reason)).toEqual([null, null])

  const second = await batch.sheaf('resume', '--json')
  expect([second.code, second.json.suite]).toEqual([0, 'passed'])
})
