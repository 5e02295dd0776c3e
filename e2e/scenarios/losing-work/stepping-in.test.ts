import { expect, test } from 'vitest'
import { writeFiles } from '../../support/sandbox'
import { EDIT, settle, shellBatch, statesOf, stopAt } from '../../support/shell-batch'

const bytes = (text: string) => Buffer.from(text)

test('an edit made while the run is stopped shows in the diff, and the agent goes on from it', async () => {
  const batch = shellBatch({ agent: `${EDIT}; ${stopAt('half')}` })
  const run = await batch.start()
  await batch.reached('half')
  await run.send({ type: 'stop' })
  await run.settled()
  await run.editFile('a#1', 'packages/a/mine.txt', bytes('mine'))
  expect(batch.git('show', `${(await run.range('a#1'))?.to}:packages/a/mine.txt`)).toBe('mine')
  await run.close()

  batch.letGo('half')
  const again = await batch.open()
  await again.send({ type: 'resume' })
  await again.settled()
  await again.send({ type: 'commit', slice: 'a' })
  await again.settled()
  expect(batch.landed('packages/a/mine.txt')).toBe('mine')
})

test('edits in an open slot keep counting after its work was moved onto the tip', async () => {
  const batch = shellBatch({ packages: { a: [], b: ['a'] } })
  const run = await batch.start()
  await run.send({ type: 'start', slice: 'b' })
  await run.settled()
  const slot = await run.slotDir('b#1')
  await run.send({ type: 'commit', slice: 'a' })
  await run.settled()
  writeFiles(slot, { 'packages/b/mine.txt': 'mine' })
  await expect(run.send({ type: 'commit', slice: 'b' })).rejects.toThrow('Cannot commit b')
  await run.settled()
  await run.send({ type: 'commit', slice: 'b' })
  expect((await settle(run)).notices).toEqual([])
  expect(['a/value', 'b/mine'].map((name) => batch.landed(`packages/${name}.txt`))).toEqual(['NEW a', 'mine'])
})

test('closing waits for an edit that is on its way, and refuses what comes after', async () => {
  const batch = shellBatch()
  const first = await batch.start()
  await first.settled()
  await first.close()
  const run = await batch.open()
  const edit = run.editFile('a#1', 'packages/a/value.txt', bytes('the last word'))
  await Promise.all([run.close(), edit])
  expect(batch.saved('the last word')).toBe(true)
  await expect(run.send({ type: 'drop', slice: 'a' })).rejects.toThrow('has been closed')
  await expect(run.slotDir('a#1')).rejects.toThrow('has been closed')
  expect(batch.git('worktree', 'list').split('\n')).toHaveLength(1)
})

test("a slow set-up holds up no note, drop or stop of another slice's", async () => {
  const batch = shellBatch({
    packages: ['a', 'b'],
    agent: 'true',
    spec: { setup: `echo "$SHEAF_SLICE" >"$MARKS/first"; ${stopAt('setup')}`, verify: false, checkers: 1 },
  })
  const run = await batch.start()
  await batch.reached('setup')
  const [installing, waiting] = batch.mark('first') === 'a' ? ['a', 'b'] : ['b', 'a']
  await run.send({ type: 'retry', slice: installing, note: 'Mind the gap' })
  await run.send({ type: 'drop', slice: waiting })
  await run.send({ type: 'stop' })
  expect(statesOf(await settle(run))).toEqual({ [installing]: 'working', [waiting]: 'dropped' })
})

test('a folder that stood in the slot before set-up is not taken for its product', async () => {
  const batch = shellBatch({
    agent: `${EDIT}; echo kept >"$SHEAF_DIR/config/new.txt"`,
    spec: { setup: 'touch packages/a/config/made', copy: ['packages/a/config/.env'], verify: 'ls {dir}/config/made' },
    files: { '.gitignore': '.env\n' },
  })
  writeFiles(batch.root, { 'packages/a/config/.env': 'KEY=secret-value\n' })
  await settle(await batch.start('auto'))
  expect(batch.git('diff', '--name-only', 'main', 'sheaf/batch/integration').split('\n')).toEqual([
    'packages/a/config/new.txt',
    'packages/a/value.txt',
  ])
})

test("under clones, a person's commit on the branch of an open slice is kept", async () => {
  const batch = shellBatch({ spec: { placement: 'clone' } })
  const run = await batch.start()
  await run.settled()
  batch.git('switch', '-q', 'sheaf/batch/slices/a')
  batch.sandbox.commit(batch.root, { 'packages/a/value.txt': 'by hand\n' })
  batch.git('switch', '-q', 'main')
  await run.close()
  expect(batch.saved('by hand')).toBe(true)
})
