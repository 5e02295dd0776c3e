import { expect, test } from 'vitest'
import { writeFiles } from '../../support/sandbox'
import { BRANCH, EDIT, settle, shellBatch, statesOf, stopAt } from '../../support/shell-batch'

const COMMITS_AND_LEAVES_A_FILE = `${EDIT}; git commit -qam mine; echo "loose $SHEAF_CANDIDATE" >"$SHEAF_DIR/loose.txt"`

test('a dropped slice comes back with its commit, its untracked file and the edit made a moment before', async () => {
  const batch = shellBatch({ agent: COMMITS_AND_LEAVES_A_FILE })
  const run = await batch.start()
  await run.settled()
  writeFiles(await run.slotDir('a#1'), { 'packages/a/late.txt': 'late' })
  await run.send({ type: 'drop', slice: 'a' })
  await run.close()

  expect((await batch.sheaf('restore', 'a')).code).toBe(0)
  expect(statesOf((await batch.sheaf('status', '--json')).json)).toEqual({ a: 'needs-you' })
  await batch.sheaf('accept', 'a')
  expect((await batch.sheaf('resume')).code).toBe(0)
  expect(['value', 'loose', 'late'].map((name) => batch.landed(`packages/a/${name}.txt`))).toEqual([
    'NEW a',
    'loose 1',
    'late',
  ])
})

test('a slice dropped in the middle of a turn keeps what its agent had written', async () => {
  const batch = shellBatch({ agent: `${COMMITS_AND_LEAVES_A_FILE}; ${stopAt('half')}` })
  const run = await batch.start()
  await batch.reached('half')
  await run.send({ type: 'drop', slice: 'a' })
  expect((await settle(run)).state).toBe('finished')
  await run.send({ type: 'restore', slice: 'a' })
  await run.send({ type: 'accept', slice: 'a' })
  expect((await settle(run)).slices[0]).toMatchObject({ state: 'landed', verdict: 'passed' })
  expect(batch.landed('packages/a/loose.txt')).toBe('loose 1')
})

test('a candidate that lost, even after the winner landed, is restored whole', async () => {
  const batch = shellBatch({ agent: COMMITS_AND_LEAVES_A_FILE, spec: { candidates: 2 } })
  const run = await batch.start()
  await run.settled()
  writeFiles(await run.slotDir('a#2'), { 'packages/a/late.txt': 'late' })
  await run.send({ type: 'pick', slice: 'a', candidate: 1 })
  await run.send({ type: 'commit', slice: 'a' })
  await run.settled()
  expect(batch.landed('packages/a/loose.txt')).toBe('loose 1')

  await run.send({ type: 'restore', slice: 'a', candidate: 2 })
  await run.send({ type: 'accept', slice: 'a' })
  await run.settled()
  expect(['loose', 'late'].map((name) => batch.landed(`packages/a/${name}.txt`))).toEqual(['loose 2', 'late'])
  expect(batch.git('rev-list', '--count', `main..${BRANCH}`)).toBe('1')
})

test('an edit after the verdict voids it, so Commit is refused and the edit is checked', async () => {
  const batch = shellBatch()
  const run = await batch.start()
  await run.settled()
  writeFiles(await run.slotDir('a#1'), { 'packages/a/value.txt': 'BAD\n' })
  await expect(run.send({ type: 'commit', slice: 'a' })).rejects.toThrow('Cannot commit a')
  expect((await settle(run)).slices[0]).toMatchObject({ state: 'needs-you', verdict: 'failed' })
})

test('an edit in the slot of a slice that has landed is saved, and said', async () => {
  const batch = shellBatch()
  const run = await batch.start()
  await run.settled()
  const slot = await run.slotDir('a#1')
  await run.send({ type: 'commit', slice: 'a' })
  await run.settled()
  writeFiles(slot, { 'packages/a/value.txt': 'an afterthought\n' })
  await run.close()
  expect(batch.saved('an afterthought')).toBe(true)
  expect(run.view().notices.join()).toContain('Late edits in the slot of a')
  expect(batch.landed('packages/a/value.txt')).toBe('NEW a')
})

test("a fix committed by hand on a failed slice's branch is checked and lands", async () => {
  const batch = shellBatch({ agent: 'echo BAD >"$SHEAF_DIR/value.txt"', spec: { repair: [] } })
  expect((await batch.run()).code).toBe(1)
  batch.git('switch', '-q', 'sheaf/batch/slices/a')
  batch.sandbox.commit(batch.root, { 'packages/a/value.txt': 'NEW by hand\n' })
  batch.git('switch', '-q', 'main')
  const resumed = await batch.sheaf('resume', '--json')
  expect(resumed.json.slices[0]).toMatchObject({ state: 'landed', verdict: 'passed' })
  expect(batch.landed('packages/a/value.txt')).toBe('NEW by hand')
})

test('a slice that another had left nothing to change gets its turn when that one is dropped', async () => {
  const batch = shellBatch({
    packages: ['a', 'b'],
    agent: `${EDIT}; [ $SHEAF_SLICE = b ] || echo 'NEW by a' >packages/b/value.txt`,
    spec: { repair: [], slices: { b: { build: 'test -e "$MARKS/build.go"' } } },
  })
  const run = await batch.start('auto')
  await run.settled()
  batch.letGo('build')
  await run.send({ type: 'accept', slice: 'a' })
  await run.settled()
  await run.send({ type: 'retry', slice: 'b' })
  expect((await settle(run)).slices[1]).toMatchObject({ state: 'landed', attempts: [] })

  await run.send({ type: 'drop', slice: 'a' })
  await run.settled()
  expect(batch.landed('packages/b/value.txt')).toBe('NEW b')
})

test('under a shared checkout, a retry in a later process still has the lockfile of the first attempt', async () => {
  const first = `echo '{"name":"a","version":"2.0.0"}' >packages/a/package.json; echo bumped >package-lock.json`
  const batch = shellBatch({
    agent: `if [ $SHEAF_ATTEMPT = 1 ]; then ${first}; else ${EDIT}; fi`,
    spec: { placement: 'shared', repair: [] },
    files: { 'package-lock.json': '{}' },
  })
  expect((await batch.run()).code).toBe(1)
  await batch.sheaf('retry', 'a')
  expect((await batch.sheaf('resume')).code).toBe(0)
  expect(batch.landed('package-lock.json')).toBe('bumped')
})
