import { join } from 'node:path'
import { expect, test } from 'vitest'
import { PROJECT_ROOT } from '../../support/build'
import { sheaf } from '../../support/cli'
import { PLATFORM, npmProgram } from '../../support/npm-programs'
import { type Files, writeFiles } from '../../support/sandbox'
import { condaBin } from '../../support/services'
import { testSandbox } from '../../support/test-sandbox'
import { type Toolchain, provide } from '../../support/toolchains'

async function runOn(
  toolchain: Toolchain | null,
  files: Files,
  spec: string,
  prepare?: (repo: string, env: Record<string, string>) => void,
) {
  const sandbox = testSandbox()
  if (toolchain) provide(sandbox, toolchain)
  const repo = sandbox.repo({ ...files, 'refactor.md': `---\nrepair: []\n${spec}\n---\n# Change\n` })
  prepare?.(repo, sandbox.env)
  const { code, json } = await sheaf(sandbox, repo, ['run', '--yes', '--json'])
  return { code, ...json }
}

const crate = (name: string, more = '') => `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n${more}`
const RED = '#[test]\nfn was_red() {\n    assert!(false);\n}\n'
const CARGO = {
  '.gitignore': 'target\nCargo.lock\n',
  'Cargo.toml': '[workspace]\nresolver = "2"\nmembers = ["lib", "app"]\n',
  'lib/Cargo.toml': crate('base'),
  'lib/src/lib.rs': 'pub fn rate() -> i32 {\n    2 // OLD\n}\n#[test]\nfn positive() {\n    assert!(rate() > 0);\n}\n',
  'app/Cargo.toml': crate('app', '[dependencies]\nbase = { path = "../lib" }\n'),
  'app/src/lib.rs': RED,
  'app/tests/rate.rs': '#[test]\nfn is_two() {\n    assert_eq!(base::rate(), 2);\n}\n',
}
const editing = (script: string, file: string) =>
  `find: OLD\nagent: { command: "sed -i.old '${script}' ${file} && rm ${file}.old" }`

test("Cargo: a dependent's red unit test does not hide its integration test", async () => {
  const { slices } = await runOn('rust', CARGO, editing('s/2 .. OLD/3/', 'lib/src/lib.rs'))
  expect(slices[0]).toMatchObject({ verdict: 'failed', reason: expect.stringMatching(/At the gate.*is_two/) })
})

test('Cargo: a red test at the base does not excuse code that does not compile', async () => {
  const files = { ...CARGO, 'lib/src/lib.rs': CARGO['lib/src/lib.rs'] + RED }
  const { slices } = await runOn('rust', files, editing('s/2 .. OLD/missing()/', 'lib/src/lib.rs'))
  expect(slices[0].verdict).toBe('failed')
})

const PYTHON = {
  '.gitignore': '__pycache__\n',
  'lib/pyproject.toml': '[project]\nname = "lib"\n',
  'lib/rates.py': 'def rate():  # OLD\n    return 2\n',
  'lib/test_rates.py': 'import rates\n\n\ndef test_loads():\n    assert rates\n',
  'app/pyproject.toml': '[project]\nname = "app"\n[tool.pytest.ini_options]\naddopts = "-rs"\n',
  'app/test_app.py':
    'import rates\n\n\ndef test_was_red():\n    assert False\n\n\ndef test_rate():\n    assert rates.rate() == 2\n',
}

test("Python: an editable install of the user's checkout is not what gets tested, whatever pytest prints", async () => {
  const { code, suite } = await runOn(
    'python',
    PYTHON,
    editing('s/rate():.*/ratio():/', 'lib/rates.py'),
    (repo, env) => {
      // What an editable install comes to: the checkout's folder on every Python's path.
      writeFiles(join(repo, '..'), {
        'bin/python3': `#!/bin/sh\nPYTHONPATH="$PYTHONPATH:${repo}/lib" exec ${env.PATH.split(':')[1]}/python3 "$@"\n`,
      })
    },
  )
  expect(code).toBe(1)
  expect(suite).not.toBe('already-failing')
})

test('vitest: its own report is read, and a file that it never loads is flagged', async () => {
  const files = {
    'package.json': '{ "name": "shop", "type": "module" }',
    'price.js': 'export const price = (n) => n * 2 // OLD\n',
    'other.js': 'export const other = (n) => n * 2 // OLD\n',
    'price.test.js': "import { price } from './price.js'\ntest('doubles', () => expect(price(2)).toBe(4))\n",
  }
  const verify = `verify: ${join(PROJECT_ROOT, 'node_modules/.bin/vitest')} run --globals --no-cache`
  const { slices } = await runOn(
    null,
    files,
    `${verify}\nfind: OLD\nagent: { command: "perl -pi -e 's/n . 2 .. OLD/n + n/' price.js other.js" }`,
  )
  expect(slices[0]).toMatchObject({ verdict: 'passed', flags: [{ code: 'not-run', file: 'other.js' }] })
})

const HALF_RUN = { coverage: { changed: 2, run: 1 }, flags: [{ code: 'not-run', line: 3 }] }
const priceEdit = (file: string) => `find: OLD\nagent: { command: "perl -pi -e 's/n . 2 .* OLD/n + n/' ${file}" }`

test.each([
  ['jest', '30.5.2', 'bin/jest.js', '--config={} --cacheDirectory=.cache', "test('doubles', () => CHECK)", HALF_RUN],
  ['mocha', '11.8.0', 'bin/mocha.js', 'price.test.js', "it('doubles', () => CHECK)", HALF_RUN],
  ['ava', '6.4.1', 'entrypoints/cli.mjs', '', "require('HOME/main.cjs')('doubles', (t) => t.pass(CHECK))", HALF_RUN],
  [
    `@oven/bun-${PLATFORM.replace('arm64', 'aarch64')}`,
    '1.3.1',
    'bin/bun',
    'test',
    "test('doubles', () => CHECK)",
    { coverage: null, flags: [] },
  ],
])('%s: which changed lines ran is told, or is unknown', async (name, version, program, options, body, told) => {
  const runner = await npmProgram({ name, version, program })
  const check = "require('node:assert').equal(require('./price.js').price(2), 4)"
  const files = {
    'package.json': '{ "name": "shop" }',
    'price.js': 'exports.price = (n) => {\n  if (n < 0)\n    return -n * 2 // OLD\n  return n * 2 // OLD\n}\n',
    'price.test.js': body.replace('CHECK', check).replace('HOME', join(runner, '..')),
  }
  const { slices } = await runOn(null, files, `verify: ${runner} ${options}\n${priceEdit('price.js')}`)
  expect(slices[0]).toMatchObject({ verdict: 'passed', ...told })
})

const RUNS_PROGRAM = "require('node:child_process').execFileSync('node', ['cli.js'], { env: process.env }).toString()"

test.each([
  ['vitest', 'requires', "require('./price.js').price(2)", { coverage: null, flags: [] }],
  ['vitest', 'starts as a program', RUNS_PROGRAM, HALF_RUN],
  ['jest', 'starts as a program', RUNS_PROGRAM, HALF_RUN],
  ['jest', 'both requires and starts', `require('./price.js').price(-1) * ${RUNS_PROGRAM} / 2`, { flags: [] }],
])('%s: code that a test %s counts as loaded', async (name, _how, four, told) => {
  const runner =
    name === 'jest'
      ? `${await npmProgram({ name, version: '30.5.2', program: 'bin/jest.js' })} --config={} --cacheDirectory=.cache`
      : `${join(PROJECT_ROOT, 'node_modules/.bin/vitest')} run --globals --no-cache`
  const files = {
    'package.json': '{ "name": "shop" }',
    'price.js': 'exports.price = (n) => {\n  if (n < 0)\n    return -n * 2 // OLD\n  return n * 2 // OLD\n}\n',
    'cli.js': "process.stdout.write(String(require('./price.js').price(2)))\n",
    'price.test.js': `test('doubles', () => expect(Number(${four})).toBe(4))\n`,
  }
  const edit = `find: OLD\nagent: { command: "perl -pi -e 's/n . 2 .* OLD/n * (1 + 1)/' price.js" }`
  const { slices } = await runOn(null, files, `verify: ${runner}\n${edit}`)
  expect(slices[0]).toMatchObject({ verdict: 'passed', ...told })
})

test.each(['3.9', '3.13'])('Python %s: which changed lines ran is told', async (version) => {
  const files = {
    '.gitignore': '__pycache__\n',
    'price.py': 'def price(n):\n    if n < 0:\n        return -n * 2  # OLD\n    return n * 2  # OLD\n',
    'test_price.py':
      'import unittest\nfrom price import price\n\n\nclass Price(unittest.TestCase):\n    def test_doubles(self):\n        self.assertEqual(price(2), 4)\n',
  }
  const verify = `verify: ${join(condaBin(`python=${version}`), 'python')} -m unittest`
  expect((await runOn(null, files, `${verify}\n${priceEdit('price.py')}`)).slices[0]).toMatchObject({
    verdict: 'passed',
    ...HALF_RUN,
  })
})
