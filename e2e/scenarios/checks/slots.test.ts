import { execFileSync } from 'node:child_process'
import { expect, test } from 'vitest'
import { QUICK_TEST, cases, independent, testedBatch } from '../../support/tested-batch'

test('a package that is broken only in the slot fails its dependent, through a real workspace link', async () => {
  const batch = testedBatch({
    packages: { a: [], b: ['a'] },
    files: { 'packages/b/index.js': "exports.price = require('a').price\n" },
    spec: { setup: undefined, slices: { a: { verify: 'true' } } },
    agent: 'convert; spoil',
  })
  // The user's own node_modules links to the sound copy.
  execFileSync('npm', ['install'], { cwd: batch.repo, env: batch.sandbox.env })
  batch.sandbox.commit(batch.repo, {})
  expect((await batch.run()).slices.a).toMatchObject({
    verdict: 'failed',
    reason: expect.stringMatching(/packages\/b.*doubles/),
  })
  expect(batch.changed()).toEqual([])
})

test('what an agent or an earlier check leaves in ignored folders cannot make a check pass', async () => {
  const batch = testedBatch({
    packages: independent('patches', 'stale'),
    files: { '.gitignore': 'node_modules\ndist\n' },
    spec: {
      workers: 1,
      slices: { stale: { build: 'grep -q double {dir}/index.js || mkdir -p dist', verify: 'test -d dist' } },
    },
    agent: `convert\n${cases({
      patches: `mkdir -p node_modules; echo 'exports.price = (n) => n * 2' >node_modules/sum.js; echo "module.exports = require('sum')" >"$src"`,
      stale: 'mkdir -p dist',
    })}`,
  })
  expect((await batch.run()).verdicts).toEqual({ patches: 'failed', stale: 'failed' })
})

test.each([
  'git tag planted',
  'git config core.planted 1',
  'mkdir -p .git/hooks/planted',
  'echo planted >.git/packed-refs',
])('what a check did with `%s` is gone for the next', async (plant) => {
  const isClean = '! grep -rqs planted .git/config .git/packed-refs && ! find .git | grep planted'
  const batch = testedBatch({
    packages: independent('a'),
    spec: { checkers: 1, verify: `${isClean} && ${QUICK_TEST} && ${plant}` },
  })
  expect((await batch.run()).verdicts).toEqual({ a: 'passed' })
})

test.each([
  ['poetry', '/true'],
  ['other', 'mine/'],
])("with %s for set-up, the person's active Python environment is seen as %s", async (tool, seen) => {
  const tell = 'echo "$VIRTUAL_ENV/$POETRY_VIRTUALENVS_IN_PROJECT" >>"$NOTES/seen"'
  const batch = testedBatch({
    packages: independent('a'),
    spec: { setup: `: ${tool} install; ${tell}`, verify: `${tell}; ${QUICK_TEST}` },
    agent: `convert; ${tell}`,
  })
  batch.sandbox.env.VIRTUAL_ENV = 'mine'
  expect((await batch.run()).states).toEqual({ a: 'landed' })
  expect(new Set(batch.note('seen').trim().split('\n'))).toEqual(new Set([seen]))
})

test.each(['worktree', 'clone', 'shared'])('placement: %s credits each slice with its own work', async (placement) => {
  const batch = testedBatch({
    packages: { good: [], bad: [], later: ['good'] },
    spec: { placement, verify: QUICK_TEST },
    agent: `convert; echo >$SHEAF_DIR/new.txt; touch $NOTES/began.$SHEAF_SLICE\n${cases({
      good: 'until [ -e $NOTES/began.bad ]; do sleep 0.1; done',
      bad: 'spoil',
      later: 'grep -q "double(n)" packages/good/index.js',
    })}`,
  })
  const { states, slices } = await batch.run()
  expect(states).toEqual({ good: 'landed', bad: 'needs-you', later: 'landed' })
  for (const id of ['good', 'later']) {
    expect(batch.git('show', '--format=', '--name-only', slices[id].commit)).toBe(
      `packages/${id}/index.js\npackages/${id}/new.txt`,
    )
  }
  expect(batch.git('status', '--porcelain')).toBe('')
})

test('the tests judge the slice as it will be committed, not as a linter has fixed it', async () => {
  const batch = testedBatch({
    packages: independent('a'),
    spec: { lint: 'git show main:{dir}/index.js >{dir}/index.js' },
    agent: 'convert; spoil',
  })
  expect((await batch.run()).reasons.a).toMatch(/^verify failed.*doubles/)
})
