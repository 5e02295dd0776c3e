import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { writeFiles } from '../../support/sandbox'
import { BRANCH, EDIT, settle, shellBatch } from '../../support/shell-batch'

type Batch = ReturnType<typeof shellBatch>

/** Each gives the folder to run in. */
const LAYOUTS: Record<string, (batch: Batch) => string> = {
  'a branch called trunk and no remote': ({ git, root }) => (git('branch', '-m', 'trunk'), root),
  'a detached HEAD': ({ git, root }) => (git('switch', '-q', '--detach'), root),
  'a subfolder': ({ root }) => join(root, 'packages/a'),
  'a linked worktree': ({ git, sandbox }) => (git('worktree', 'add', '-q', '../linked'), join(sandbox.dir, 'linked')),
  'a sparse checkout': ({ git, root }) => (git('sparse-checkout', 'set', 'packages/a'), root),
  'a shallow clone, in a folder with an odd name'({ sandbox, root }) {
    sandbox.commit(root, { 'second.txt': '' })
    sandbox.git(sandbox.dir, 'clone', '-q', '--depth=1', `file://${root}`, "it's $(shallow) é")
    return join(sandbox.dir, "it's $(shallow) é")
  },
}

test.each(Object.keys(LAYOUTS))('a run works from %s', async (layout) => {
  const batch = shellBatch({ packages: ['a', 'b'], spec: { setup: 'true' } })
  const cwd = LAYOUTS[layout]!(batch)
  expect((await batch.run(cwd)).code).toBe(0)
  expect(batch.sandbox.git(cwd, 'show', `${BRANCH}:packages/b/value.txt`)).toBe('NEW b')
  expect(batch.sandbox.git(cwd, 'status', '--porcelain')).toBe('')
})

test('a file in a submodule is there for tests, and its pointer stays out of the diff', async () => {
  const batch = shellBatch({
    packages: ['a', 'b'],
    agent: `grep data vendor/data.txt && ${EDIT}`,
    spec: { verify: 'grep data vendor/data.txt', workers: 1 },
  })
  const vendor = batch.sandbox.repo({ 'data.txt': 'data\n' }, 'vendor')
  batch.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', vendor, 'vendor')
  batch.git('commit', '-qm', 'Add a submodule')
  const before = batch.checkout()

  expect((await batch.run()).code).toBe(0)
  expect(batch.git('diff', '--name-only', 'main', BRANCH)).toBe('packages/a/value.txt\npackages/b/value.txt')
  expect((await batch.sheaf('clean', '--yes')).code).toBe(0)
  expect(batch.git('worktree', 'list').split('\n')).toHaveLength(1)
  expect([batch.checkout(), readFileSync(join(batch.root, 'vendor/data.txt'), 'utf8')]).toEqual([before, 'data\n'])
})

test('where no worktree can be made, clones are used and the run says so', async () => {
  const batch = shellBatch()
  writeFiles(batch.root, { '.git/worktrees': 'in the way' })
  const view = await settle(await batch.start('auto'))
  expect([view.state, view.notices[0]]).toEqual(['finished', expect.stringContaining('a clone is used')])
  expect(readFileSync(join(batch.root, '.git/worktrees'), 'utf8')).toBe('in the way')
})

const fakeGit = (batch: Batch, lines: string) => {
  writeFiles(batch.sandbox.dir, { 'wrapper/git': `#!/bin/sh\n${lines}\nexec ${join(batch.sandbox.bin, 'git')} "$@"\n` })
  batch.sandbox.env.PATH = `${join(batch.sandbox.dir, 'wrapper')}:${batch.sandbox.env.PATH}`
  return batch.root
}
const folder = (batch: Batch, ...init: string[]) => {
  const dir = join(batch.sandbox.dir, 'other')
  mkdirSync(dir)
  if (init.length > 0) batch.sandbox.git(dir, ...init)
  return dir
}

const REFUSALS: Record<string, (batch: Batch) => string> = {
  'no-repository': (batch) => folder(batch),
  'no-commits': (batch) => folder(batch, 'init', '-q'),
  'bare-repository': (batch) => folder(batch, 'init', '-q', '--bare'),
  'old-git': (batch) => fakeGit(batch, 'case "$*" in *version) echo git version 2.37.7; exit;; esac'),
  'branch-in-the-way': ({ git, root }) => (git('branch', 'sheaf'), root),
  'no-lfs': ({ sandbox, root }) => (sandbox.commit(root, { 'art/.gitattributes': '*.psd filter=lfs -text\n' }), root),
  'home-inside': ({ sandbox, root }) => ((sandbox.env.SHEAF_HOME = join(root, 'state')), root),
}

test.each(Object.keys(REFUSALS))('%s is refused with a next step, and nothing is written', async (code) => {
  const batch = shellBatch()
  const cwd = REFUSALS[code]!(batch)
  const refs = batch.git('for-each-ref')
  const refused = await batch.run(cwd)
  expect([refused.code, refused.json.error]).toEqual([
    2,
    { code, message: expect.any(String), hint: expect.stringMatching(/\w/) },
  ])
  expect([batch.git('for-each-ref'), existsSync(batch.sandbox.env.SHEAF_HOME!)]).toEqual([refs, false])
})
