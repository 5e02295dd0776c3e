import { existsSync, writeFileSync } from 'node:fs'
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

test.each(['worktree', 'shared'])(
  'a script edits before anything is installed, with placement: %s',
  async (placement) => {
    const batch = testedBatch({
      packages: independent('a'),
      spec: {
        placement,
        agent: { command: `${CODEMOD} && echo edit >>$NOTES/order` },
        setup: 'echo install >>$NOTES/order; mkdir node_modules',
        verify: 'grep -o "[a-zA-Z]*ouble = " {dir}/index.js >>$NOTES/tested; node {dir}/index.test.js',
      },
    })
    expect((await batch.run()).verdicts).toEqual({ a: 'passed' })
    expect(lines(batch.note('order'))).toEqual(['edit', 'install'])
    expect(lines(batch.note('tested'))).toEqual(['oldDouble = ', 'double = '])
  },
)

test.each([
  [{ setup: 'test -e $NOTES/mended' }, []],
  [{ build: 'test -e $NOTES/mended' }, ['--fresh']],
])('a script that went ahead of %j, which fails at the base, starts anew on a retry %j', async (spec, flags) => {
  const batch = testedBatch({
    packages: independent('a'),
    spec: { ...spec, agent: { command: `${CODEMOD} && echo // once >>packages/a/index.js` } },
  })
  expect((await batch.run()).slices.a).toMatchObject({
    verdict: 'could-not-run',
    reason: expect.stringMatching(/^Before any change/),
  })
  writeFileSync(join(batch.sandbox.env.NOTES, 'mended'), '')
  await batch.cli('retry', 'a', ...flags)
  expect((await batch.resume()).verdicts).toEqual({ a: 'passed' })
  expect(batch.landed('packages/a/index.js').match(/once/g)).toHaveLength(1)
})

test('a script is still held for tests that its change keeps from running, which only the baseline shows', async () => {
  const batch = testedBatch({
    packages: independent('a'),
    files: {
      'packages/a/index.js': `${SOURCE}exports.cases = [1, 2]\n`,
      'packages/a/index.test.js':
        "const { price, cases } = require('.')\n" +
        "for (const n of cases) require('node:test')(`doubles ${n}`, () => require('assert').equal(price(n), 2 * n))\n",
    },
    spec: { agent: { command: `${CODEMOD} && perl -pi -e 's/1, 2/1/' {files}` }, repair: [] },
  })
  expect((await batch.run()).slices.a).toMatchObject({
    verdict: 'unverified',
    flags: [expect.objectContaining({ code: 'fewer-tests' })],
  })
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

test.each([
  ['true', 2],
  ['echo >>dist/index.js', 3],
  ['rm -r dist', 3],
])(
  'a set-up that builds from the sources runs again for another tree, or if the tests change its output: %s',
  async (after, installs) => {
    const batch = testedBatch({
      packages: independent('a'),
      files: { '.gitignore': 'dist\n' },
      spec: {
        checkers: 1,
        agent: { command: CODEMOD },
        setup: 'echo >>$NOTES/installs; mkdir dist && cp packages/a/index.js dist',
        format: 'true',
        verify: `cmp dist/index.js {dir}/index.js && node {dir}/index.test.js && ${after}`,
        suite: 'cmp dist/index.js packages/a/index.js',
      },
    })
    expect(await batch.run()).toMatchObject({ verdicts: { a: 'passed' }, json: { suite: 'passed' } })
    expect(batch.changed()).toEqual(['packages/a/index.js'])
    expect(batch.note('installs').length).toBe(installs)
  },
)

test.each([
  ['a sound', CODEMOD, 'landed', ['lib', 'lib', 'user']],
  ['a breaking', `${CODEMOD}; echo 'exports.isBroken = true' >>packages/lib/index.js`, 'needs-you', null],
])(
  "the last gate lets the suite stand for a dependent's tests, after %s change",
  async (_kind, codemod, state, ran) => {
    const tests = (name: string, check: string) =>
      `test('holds', () => {\n  require('fs').appendFileSync(process.env.NOTES + '/ran', '${name}\\n')\n  ${check}\n})\n`
    const batch = testedBatch({
      packages: { lib: [], user: ['lib'] },
      files: {
        'package.json': manifest('shop', { workspaces: ['packages/*'], scripts: { test: 'vitest run --globals' } }),
        'packages/lib/index.test.js': tests('lib', "expect(require('./index.js').price(2)).toBe(4)"),
        'packages/user/index.js': "module.exports = require('../lib')\n",
        'packages/user/index.test.js': tests('user', "expect(require('./index.js').isBroken).toBe(undefined)"),
      },
      spec: {
        codemod,
        setup: `mkdir -p node_modules/.bin && ln -s ${join(PROJECT_ROOT, 'node_modules/.bin/vitest')} node_modules/.bin`,
        verify: undefined,
        suite: undefined,
      },
    })
    const { states, reasons } = await batch.run()
    expect(states).toEqual({ lib: state })
    if (ran) expect(lines(batch.note('ran')).sort()).toEqual(ran)
    else expect([reasons.lib, batch.changed()]).toEqual([expect.stringMatching(/At the gate.*packages\/user/), []])
  },
)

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
