import { existsSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { writeFiles } from '../../support/sandbox'
import { BRANCH, EDIT, settle, shellBatch, statesOf } from '../../support/shell-batch'

const COUNTED = `echo turn >>"$MARKS/turns"; ${EDIT}`

test("a hook's refusal is shown, and Retry commits the same work without another turn", async () => {
  const batch = shellBatch({ agent: COUNTED })
  writeFiles(batch.root, { '.git/hooks/pre-commit': '#!/bin/sh\necho "no commits on a Friday"; exit 1\n' })
  const first = await batch.run()
  expect(first.json.slices[0]).toMatchObject({
    state: 'needs-you',
    reason: expect.stringContaining('no commits on a Friday'),
  })
  expect(batch.git('show', 'sheaf/batch/slices/a:packages/a/value.txt')).toBe('NEW a')

  rmSync(join(batch.root, '.git/hooks/pre-commit'))
  await batch.sheaf('retry', 'a')
  expect((await batch.sheaf('resume')).code).toBe(0)
  expect(batch.mark('turns')).toBe('turn')
})

test("a lock held on the branch pauses the run with git's words, and resuming lands", async () => {
  const batch = shellBatch()
  const run = await batch.start()
  await run.settled()
  const lock = `.git/refs/heads/${BRANCH}.lock`
  writeFiles(batch.root, { [lock]: '' })
  await run.send({ type: 'commit', slice: 'a' })
  const held = await settle(run)
  expect([held.slices[0]?.state, held.pause?.message]).toEqual(['landing', expect.stringContaining('File exists')])

  writeFiles(batch.root, { [lock]: null })
  await run.send({ type: 'resume' })
  expect(statesOf(await settle(run))).toEqual({ a: 'landed' })
})

test('a missing identity is caught before any agent starts', async () => {
  const batch = shellBatch({ agent: COUNTED })
  writeFiles(batch.sandbox.home, { '.gitconfig': '[user]\n\tname = Sheaf Test\n' })
  const refused = await batch.run()
  expect([refused.code, refused.json.error.code, batch.mark('turns')]).toEqual([2, 'no-identity', ''])
  expect(existsSync(batch.sandbox.env.SHEAF_HOME!)).toBe(false)
})

test.each([
  ['stashes and pops', 'git stash -q && git stash pop -q --index'],
  ['pops what it never stashed', 'git stash pop -q && git checkout -q HEAD -- notes.txt; true'],
])("with a hook that %s, eight commits hold only their own files and the user's stash is intact", async (_, hook) => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f', 'g', 'h']
  const batch = shellBatch({ packages: names, files: { 'notes.txt': 'old\n' } })
  writeFiles(batch.root, { 'notes.txt': 'stashed\n' })
  batch.git('stash', '-q')
  writeFiles(batch.root, { '.git/hooks/pre-commit': `#!/bin/sh\necho ran >>"$MARKS/hook"\n${hook}\n` })
  const before = batch.checkout()

  const { code, json } = await batch.run()
  expect(code).toBe(0)
  const files = json.slices.map(({ commit }: { commit: string }) =>
    batch.git('show', '--name-only', '--format=', commit),
  )
  expect(files).toEqual(names.map((name) => `packages/${name}/value.txt`))
  expect(batch.mark('hook').split('\n')).toHaveLength(8)
  expect(batch.checkout()).toBe(before)
})

test('what a hook changes is checked again before it lands', async () => {
  const batch = shellBatch({ packages: ['a', 'b'], spec: { repair: [] } })
  const hook = 'case $SHEAF_SLICE in a) echo tidy;; b) echo BAD;; esac >>"$SHEAF_DIR/value.txt"; git add -u'
  writeFiles(batch.root, { '.git/hooks/pre-commit': `#!/bin/sh\n${hook}\n` })
  expect(statesOf((await batch.run()).json)).toEqual({ a: 'landed', b: 'needs-you' })
  expect(batch.landed('packages/a/value.txt')).toBe('NEW a\ntidy')
})
