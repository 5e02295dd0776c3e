import { expect, test } from 'vitest'
import { testSandbox } from '../../e2e/support/test-sandbox'
import { changesBetween } from './changes'
import { openRepo } from './repository'
import { gitText, runGit } from './runner'
import { listTree, readBlobs } from './trees'

async function repoWith(files) {
  const box = testSandbox()
  const env = { ...box.env, EDITOR: 'vi', GIT_SSH_COMMAND: 'ssh -v', GIT_DIR: '/nowhere', PAGER: 'less' }
  return { box, repo: await openRepo(box.repo(files), env) }
}

test('a silent non-zero exit throws unless it was declared', async () => {
  const { box, repo } = await repoWith({ a: '1' })
  box.commit(repo.root, { a: '2' })
  const args = ['diff', '--quiet', 'HEAD~', 'HEAD']
  await expect(runGit(repo, args)).rejects.toThrow('exit code 1')
  expect((await runGit(repo, args, { expect: [1] })).code).toBe(1)
})

test('a command that reads stdin ends when there is no input', async () => {
  const { repo } = await repoWith({ a: '1' })
  expect(await gitText(repo, ['hash-object', '--stdin'])).toBe('e69de29bb2d1d6434b8b29ae775ad8c2e48c5391')
})

test('large binary output arrives whole, sixteen at once', async () => {
  const bytes = Buffer.from(Array.from({ length: 1_500_000 }, (_, i) => i % 256))
  const { repo } = await repoWith({ big: bytes })
  const [{ id }] = await listTree(repo, 'HEAD')
  const reads = await Promise.all(Array.from({ length: 16 }, () => readBlobs(repo, [id])))
  expect(reads.every((blobs) => blobs.get(id).equals(bytes))).toBe(true)
})

test('changes keep odd names, renames and binaries', async () => {
  const { box, repo } = await repoWith({ 'old name': 'same\n', ' é\n:x': 'a\n', bin: Buffer.from([0, 1]) })
  box.commit(repo.root, { 'old name': null, 'new name': 'same\n', ' é\n:x': 'b\nc\n', bin: Buffer.from([0, 2]) })
  expect(await changesBetween(repo, 'HEAD~', 'HEAD')).toMatchObject([
    { path: ' é\n:x', status: 'modified', added: 2, removed: 1 },
    { path: 'bin', added: null },
    { path: 'new name', from: 'old name', status: 'renamed', added: 0 },
  ])
})
