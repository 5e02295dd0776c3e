import { expect, test } from 'vitest'
import { BRANCH, EDIT, settle, shellBatch, statesOf } from '../../support/shell-batch'

test('24 slices from a remote-tracking base all start, ten times over, and leave no stray branch', async () => {
  const names = Array.from({ length: 24 }, (_, index) => `p${index}`)
  const batch = shellBatch({ packages: names, spec: { base: 'origin/main', verify: false } })
  batch.git('remote', 'add', 'origin', batch.root)
  batch.git('fetch', '-q', 'origin')
  const before = batch.checkout()
  const expected = ['main']
  for (let round = 0; round < 10; round++) {
    // Agents that stay, so that all 24 worktrees are made at once.
    batch.writeSpec({ name: `r${round}`, agent: { command: `touch "$MARKS/${round}-$SHEAF_SLICE"; exec sleep 600` } })
    const run = await batch.start()
    for (const name of names) await batch.reached(`${round}-${name}`)
    expect(run.view().notices).toEqual([])
    await run.close()
    expected.push(`sheaf/r${round}/integration`, ...names.map((name) => `sheaf/r${round}/slices/${name}`))
  }
  expect(batch.git('branch', '--format=%(refname:short)').split('\n').sort()).toEqual(expected.sort())
  expect(batch.git('worktree', 'list').split('\n')).toHaveLength(1)
  expect(batch.checkout()).toBe(before)
})

test('an agent commits 200 times while its diff is read, and meets no lock', async () => {
  const commits =
    'i=0; while [ $i -lt 200 ]; do i=$((i+1)); echo $i >"$SHEAF_DIR/count.txt"; git add -A && git commit -qm $i || exit 1; done'
  const batch = shellBatch({ agent: `${EDIT}; ${commits}`, spec: { repair: [] } })
  const run = await batch.start('auto')
  const seen = new Set<string | undefined>()
  while (!['landed', 'needs-you'].includes(run.view().slices[0]!.state)) {
    seen.add((await run.range('a#1'))?.to)
    await new Promise(setImmediate)
  }
  expect(statesOf(await settle(run))).toEqual({ a: 'landed' })
  expect(seen.size).toBeGreaterThan(3)
  expect([batch.landed('packages/a/count.txt'), batch.git('rev-list', '--count', `main..${BRANCH}`)]).toEqual([
    '200',
    '1',
  ])
})

test('landing waits while the user is on the integration branch, and goes on when they leave it', async () => {
  const batch = shellBatch()
  const run = await batch.start()
  await run.settled()
  batch.git('switch', '-q', BRANCH)
  await run.send({ type: 'commit', slice: 'a' })
  const waiting = await settle(run)
  expect([waiting.slices[0]?.state, waiting.pause?.message]).toEqual([
    'landing',
    expect.stringContaining(`checked out in ${batch.root}`),
  ])
  expect([batch.git('rev-parse', BRANCH), batch.git('status', '--porcelain')]).toEqual([waiting.base, ''])

  batch.git('switch', '-q', 'main')
  await expect.poll(() => run.view().state).toBe('finished')
})

test('a commit that the user makes on the integration branch is never overwritten', async () => {
  const batch = shellBatch()
  const run = await batch.start()
  await run.settled()
  batch.git('switch', '-q', BRANCH)
  const theirs = batch.sandbox.commit(batch.root, { 'theirs.txt': '' })
  batch.git('switch', '-q', 'main')
  await run.send({ type: 'commit', slice: 'a' })
  expect((await settle(run)).pause?.message).toContain('which Sheaf has not checked')
  expect(batch.git('rev-parse', BRANCH)).toBe(theirs)
})
