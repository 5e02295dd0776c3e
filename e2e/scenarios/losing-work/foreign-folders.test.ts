import { readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { writeFiles } from '../../support/sandbox'
import { settle, shellBatch, statesOf } from '../../support/shell-batch'

test('a folder and a worktree that stand where slots would go outlast a run and its clean-up', async () => {
  const batch = shellBatch({ packages: ['a', 'b'] })
  const first = await batch.start()
  await first.settled()
  const slot = await first.slotDir('a#1')
  await first.close()
  const place = (number: number) => join(dirname(slot), basename(slot).replace(/\d+$/, String(number)))
  writeFiles(place(1), { 'mine.txt': 'a folder' })
  batch.git('worktree', 'add', '-q', '--detach', place(2))
  writeFiles(place(2), { 'mine.txt': 'a worktree' })

  const second = await batch.open()
  await second.send({ type: 'commit-all' })
  await second.send({ type: 'rerun', slice: 'b', candidates: 1 })
  await second.settled()
  await second.send({ type: 'commit-all' })
  expect(statesOf(await settle(second))).toEqual({ a: 'landed', b: 'landed' })
  await second.close()
  expect((await batch.sheaf('merge', '--yes')).code).toBe(0)
  expect((await batch.sheaf('clean', '--yes')).code).toBe(0)

  expect([1, 2].map((number) => readFileSync(join(place(number), 'mine.txt'), 'utf8'))).toEqual([
    'a folder',
    'a worktree',
  ])
  expect(batch.git('worktree', 'list').split('\n')).toHaveLength(2)
})
