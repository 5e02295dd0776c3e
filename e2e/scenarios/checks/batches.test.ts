import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { shellBatch } from '../../support/shell-batch'
import { SOURCE, TESTS, cases, independent, manifest, testedBatch } from '../../support/tested-batch'

const SUITE = 'for each in packages/*/index.test.js; do node $each || exit 1; done'

const migration = (agent: string, suite: string | false = SUITE) =>
  testedBatch({
    packages: { lib: [], cart: ['lib'], shop: ['cart'] },
    files: {
      'packages/lib/index.js': 'exports.times = (a, b) => a * b // positional\nexports.price = (n) => n * 2\n',
      'packages/cart/index.js': "exports.price = (n) => require('../lib').times(n, 2) // positional\n",
      'packages/shop/index.js': "exports.price = (n) => require('../cart').price(n)\n",
    },
    spec: { find: 'positional', waves: undefined, suite },
    agent: `edit "$src" 's| // positional||'\n${cases({ lib: `edit "$src" 's/(a, b)/({ a, b })/'`, cart: agent })}`,
  })

test('a signature migration: the library changes first, and its dependents follow', async () => {
  const batch = migration(`edit "$src" 's/(n, 2)/({ a: n, b: 2 })/'`)
  expect(await batch.run()).toMatchObject({
    code: 0,
    json: { suite: 'passed' },
    verdicts: { lib: 'passed', cart: 'passed' },
  })
  expect(batch.note('turns')).toBe('lib implement\ncart implement\n')
})

test('a dependent that the migration breaks is not "already failing", and dropping it is no way to green', async () => {
  const batch = migration('true')
  expect(await batch.run()).toMatchObject({
    code: 1,
    json: { suite: null },
    verdicts: { lib: 'passed', cart: 'failed' },
  })
  await batch.cli('drop', 'cart')
  expect(await batch.resume()).toMatchObject({ code: 1, json: { suite: 'failed' } })
})

test('nor is dropping a dependent that had landed, even with no suite', async () => {
  const batch = migration(`edit "$src" 's/(n, 2)/({ a: n, b: 2 })/'`, false)
  expect((await batch.run()).code).toBe(0)
  await batch.cli('drop', 'cart')
  expect(await batch.resume()).toMatchObject({ code: 1, json: { suite: 'failed' } })
  expect((await batch.cli('report')).stdout).toMatch(/The branch fails.*cart/)
})

test('a dead-code removal may delete the tests of what it removes', async () => {
  const batch = testedBatch({
    packages: independent('a', 'gone'),
    files: {
      'packages/a/index.js': `${SOURCE}exports.unused = () => 1\n`,
      'packages/a/index.test.js': `${TESTS}test('unused', () => { assert.ok(require('.').unused()) })\n`,
      'packages/gone/index.js': `${SOURCE}// unused\n`,
    },
    spec: { find: 'unused', allow: ['fewer-tests'], suite: SUITE, verify: 'cd {dir} && node --test' },
    agent: cases({ a: 'edit "$src" /unused/d; edit "$tests" /unused/d', gone: 'rm -r "$SHEAF_DIR"' }),
  })
  // With its tests gone, nothing proves the removal of a whole package, so a person decides.
  const { slices } = await batch.run()
  expect(slices.a).toMatchObject({ state: 'landed', verdict: 'passed' })
  expect(slices.gone).toMatchObject({ state: 'needs-you', verdict: 'unverified' })
  await batch.cli('accept', 'gone')
  expect(await batch.resume()).toMatchObject({ code: 0, json: { suite: 'passed' } })
  expect((await batch.cli('report')).stdout).toMatch(/## Flags[^#]*`fewer-tests`.*is gone/)
})

test('a test backfill as the change itself is proved by its new tests', async () => {
  const batch = testedBatch({
    packages: independent('a', 'idle'),
    files: { 'packages/a/index.test.js': null, 'packages/idle/index.test.js': null, 'tests.md': TESTS },
    spec: { find: undefined, verify: 'cd {dir} && node --test', slices: { root: { skip: true } } },
    agent: cases({ a: 'cp tests.md "$tests"' }),
  })
  const { slices } = await batch.run()
  expect(slices.a).toMatchObject({ state: 'landed', verdict: 'passed' })
  expect(slices.idle).toMatchObject({ state: 'needs-you', reason: expect.stringMatching(/chang/) })
})

test('a dependency upgrade: conflicts in the lockfile are regenerated inside each slice’s commit', async () => {
  const ids = ['a', 'b']
  const batch = testedBatch({
    packages: independent(...ids),
    files: Object.fromEntries([
      ...[1, 2].flatMap((major) => [
        [`vendor/money${major}/package.json`, manifest(`money${major}`)],
        [`vendor/money${major}/index.js`, 'module.exports = (n) => n * 2\n'],
      ]),
      ...ids.flatMap((id) => [
        [`packages/${id}/package.json`, manifest(id, { dependencies: { money1: 'file:../../vendor/money1' } })],
        [`packages/${id}/index.js`, "exports.price = require('money1')\n"],
      ]),
    ]),
    spec: { find: 'money1', include: ['packages/**'], setup: undefined, suite: SUITE },
    // Each lockfile is written from the base, and marked, so that no two of them merge.
    agent: `edit "$src" s/money1/money2/; edit $SHEAF_DIR/package.json s/money1/money2/g; npm install --package-lock-only
edit package-lock.json "2s/shop/shop-$SHEAF_SLICE/"
echo >>$NOTES/edited; until [ $(wc -l <$NOTES/edited) -ge 2 ]; do sleep 0.2; done`,
  })
  const relock = () =>
    execFileSync('npm', ['install', '--package-lock-only'], { cwd: batch.repo, env: batch.sandbox.env })
  relock()
  batch.sandbox.commit(batch.repo, {})
  expect(await batch.run()).toMatchObject({ code: 0, json: { suite: 'passed' } })
  expect(ids.map(batch.turns)).toEqual(ids.map(() => ['implement']))
  expect(batch.git('rev-list', '--count', `main..${batch.branch}`)).toBe('2')
  const { packages } = JSON.parse(batch.landed('package-lock.json'))
  for (const id of ids) expect(Object.keys(packages[`packages/${id}`].dependencies)).toEqual(['money2'])
})

test.each([
  ['passed on the same tree are not run again as the suite', 'npm test', 2],
  ['are not the suite leave it to run', 'npm test && true', 3],
])("a slice's tests that %s", async (_, suite, runs) => {
  const batch = shellBatch({
    files: {
      'package.json': JSON.stringify({ workspaces: ['packages/*'], scripts: { test: 'echo >>"$MARKS/runs"' } }),
    },
    spec: { verify: 'npm test', lint: 'true', suite },
  })
  expect((await batch.run()).json).toMatchObject({ state: 'finished', suite: 'passed' })
  expect(readFileSync(join(batch.marks, 'runs'), 'utf8')).toHaveLength(runs)
})
