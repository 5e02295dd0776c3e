import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { PROJECT_ROOT } from '../../support/build'
import { SOURCE, cases, independent, manifest, testedBatch } from '../../support/tested-batch'

const lines = (text: string) => text.split('\n').filter(Boolean)
const CODEMOD = 'perl -pi -e s/oldDouble/double/g {files}'
const COUNTED = 'echo {id} >>$NOTES/tests; node {dir}/index.test.js'

test('one install serves every slot and every resume, points into each, and takes nothing from an agent', async () => {
  const setup =
    'echo >>$NOTES/installs; mkdir node_modules && echo "$PWD" >node_modules/home && ln -s "$PWD/packages" node_modules/link'
  const isOwn = 'test "$(cat node_modules/home)" = "$PWD" && test "$(readlink node_modules/link)" = "$PWD/packages"'
  const batch = testedBatch({
    packages: independent('a', 'b', 'c', 'd'),
    agent: `${isOwn}; touch node_modules/planted; convert; [ $SHEAF_SLICE = d ] && [ $SHEAF_ROLE = implement ] && spoil || mend`,
    spec: { setup, verify: `${isOwn} && test ! -e node_modules/planted && node {dir}/index.test.js` },
  })
  expect((await batch.run()).verdicts).toEqual({ a: 'passed', b: 'passed', c: 'passed', d: 'failed' })
  await batch.cli('retry', 'd')
  expect((await batch.resume()).code).toBe(0)
  expect(batch.note('installs')).toBe('\n')
})

test('a package is built once for each change to it or to what it depends on', async () => {
  const build = (name: string) => `echo ${name} >>$NOTES/builds && mkdir -p dist && cp index.js dist`
  const member = (name: string, dependencies = {}) =>
    manifest(name, {
      dependencies,
      scripts: { build: build(name), test: 'cmp index.js dist/index.js && node index.test.js' },
    })
  const batch = testedBatch({
    packages: { lib: [], one: ['lib'], two: ['lib'] },
    files: {
      '.gitignore': 'dist\n',
      'packages/lib/package.json': member('lib'),
      'packages/one/package.json': member('one', { lib: '*' }),
      'packages/two/package.json': member('two', { lib: '*' }),
    },
    spec: { verify: undefined, suite: undefined },
  })
  expect((await batch.run()).code).toBe(0)
  expect(lines(batch.note('builds')).sort()).toEqual(['lib', 'lib', 'one', 'one', 'two', 'two'])
})

test('a codemod is applied everywhere and checked once, and each slice has its own commit', async () => {
  const batch = testedBatch({
    packages: { lib: [], mid: ['lib'], top: ['mid'] },
    spec: { codemod: CODEMOD, verify: COUNTED },
  })
  expect(await batch.run()).toMatchObject({ code: 0, verdicts: { lib: 'passed', mid: 'passed', top: 'passed' } })
  expect([lines(batch.note('tests')).sort(), batch.note('turns')]).toEqual([['lib', 'mid', 'top'], ''])
  expect(batch.git('rev-list', '--count', `main..${batch.branch}`)).toBe('3')
  expect((await batch.cli('report')).stdout).toMatch(/checked with 2 other slices on the tree of `\w+`/)
})

test('agents get only what the codemod leaves or breaks, and a codemod that reaches too far is divided', async () => {
  const batch = testedBatch({
    packages: independent('fine', 'broken', 'left'),
    files: { 'packages/left/notes.txt': 'oldDouble\n' },
    agent: 'mend; rm -f $SHEAF_DIR/notes.txt',
    spec: {
      codemod:
        "perl -pi -e s/oldDouble/double/g packages/*/index.js; perl -pi -e 's/n . n/n - n/' packages/broken/index.js; : {id}",
    },
  })
  expect((await batch.run()).code).toBe(0)
  expect(lines(batch.note('turns')).sort()).toEqual(['broken implement', 'left implement'])
  expect(batch.git('log', '--format=', '--name-only', '-1', '--grep=fine', batch.branch)).toBe('packages/fine/index.js')
})

test("the repository's formatter mends a result, and leaves a file that was never formatted", async () => {
  const prettier = join(PROJECT_ROOT, 'node_modules/.bin/prettier')
  const tidy = 'const oldDouble = (n) => n + n;\nexports.price = (n) => oldDouble(n);\n'
  const batch = testedBatch({
    packages: independent('tidy', 'unkempt'),
    files: {
      '.prettierrc': '{}',
      'package.json': manifest('shop', { workspaces: ['packages/*'], devDependencies: { prettier: '*' } }),
      'packages/tidy/index.js': tidy,
    },
    agent: `convert; edit "$src" 's/n + n/n  +  n/'`,
    spec: {
      setup: `mkdir -p node_modules/.bin && ln -s ${prettier} node_modules/.bin`,
      slices: { tidy: { lint: `${prettier} --check {files}` } },
    },
  })
  expect((await batch.run()).code).toBe(0)
  expect(`${batch.landed('packages/tidy/index.js')}\n`).toBe(tidy.replaceAll('oldD', 'd'))
  expect(`${batch.landed('packages/unkempt/index.js')}\n`).toBe(
    SOURCE.replaceAll('oldD', 'd').replace('n + n', 'n  +  n'),
  )
})

test("the root's type check runs at the gate, where errors in slices still to come wait for those", async () => {
  const tsc = join(PROJECT_ROOT, 'node_modules/.bin/tsc')
  const batch = testedBatch({
    packages: { lib: [], app: ['lib'], wrong: [] },
    files: {
      'package.json': manifest('shop', {
        workspaces: ['packages/*'],
        scripts: { typecheck: `${tsc} --noEmit --pretty false packages/*/types.ts` },
      }),
      'packages/lib/types.ts': 'export type oldDouble = number\n',
      'packages/app/types.ts': "export type { oldDouble } from '../lib/types'\n",
      'packages/wrong/types.ts': 'export type oldDouble = number\n',
    },
    agent: `convert; src=$SHEAF_DIR/types.ts; convert\n${cases({ wrong: `edit "$src" s/number/numbr/` })}`,
  })
  expect((await batch.run()).slices).toMatchObject({
    lib: { state: 'landed' },
    app: { state: 'landed' },
    wrong: { reason: expect.stringMatching(/At the gate.*numbr/) },
  })
})

test('slices that only lack tests all come to a person at once, and are accepted at once', async () => {
  const batch = testedBatch({
    packages: { lib: [], mid: ['lib'], top: ['mid'] },
    agent: 'convert; [ $SHEAF_SLICE = lib ] || grep -q "= double\\|> double" packages/lib/index.js',
    spec: { verify: false },
  })
  expect((await batch.cli('plan', '--rehearse')).stdout).toMatch(/will be unverified.*lib, mid, top/)
  expect((await batch.run()).verdicts).toEqual({ lib: 'unverified', mid: 'unverified', top: 'unverified' })
  await batch.cli('accept', 'top', 'lib', 'mid')
  expect((await batch.resume()).code).toBe(0)
  expect(
    batch.git('log', '--reverse', '--format=', '--name-only', `main..${batch.branch}`).split('\n').filter(Boolean),
  ).toEqual(['lib', 'mid', 'top'].map((id) => `packages/${id}/index.js`))
})

test('retry --fresh starts from the base', async () => {
  const batch = testedBatch({ packages: independent('a'), agent: 'convert; ! mkdir $NOTES/once || spoil' })
  await batch.run()
  await batch.cli('retry', 'a', '--fresh')
  expect((await batch.resume()).verdicts.a).toBe('passed')
})

test("turbo's, Nx's and Cargo's caches are not shared between agents and checks", async () => {
  const tell = (who: string) => `echo "$TURBO_CACHE_DIR $NX_CACHE_DIRECTORY \${CARGO_TARGET_DIR-own}" >$NOTES/${who}`
  const batch = testedBatch({
    packages: independent('a'),
    agent: `convert; ${tell('agent')}`,
    spec: { verify: `: turbo; ${tell('check')}; touch $TURBO_CACHE_DIR/x` },
  })
  batch.sandbox.env.CARGO_TARGET_DIR = '/shared'
  expect((await batch.run()).code).toBe(0)
  expect(batch.note('agent')).toBe('.turbo/cache .nx/cache own\n')
  expect(batch.note('check')).toMatch(new RegExp(`^${batch.sandbox.env.SHEAF_HOME}\\S+ \\.nx/cache own`))
  expect(existsSync(join(batch.repo, '.turbo'))).toBe(false)
})
