import { describe, expect, test } from 'vitest'
import type { Allowance } from '../../contract/plan'
import { changedTestConfig } from './config'
import { weakenedTests } from './tests'

type Tree = Record<string, string>

function judge(before: Tree, after: Tree, allow: Allowance[] = [], renames: Tree = {}) {
  const side = (tree: Tree, path: string) => (path in tree ? { path, text: tree[path] } : null)
  const paths = Object.keys({ ...before, ...after }).filter((path) => !Object.values(renames).includes(path))
  const files = paths.map((path) => ({ before: side(before, path), after: side(after, renames[path] ?? path) }))
  return [...weakenedTests(files, allow, () => false), ...changedTestConfig(files, allow, () => false)]
    .map((finding) => `${finding.level}: ${finding.text}`)
    .join('\n')
}

const JS = `import test from 'node:test'
import assert from 'node:assert'
// test.skip('was flaky once', ...)
test('adds', () => {
  assert.match(show(add(1, 2)), /['"\`]3/)
})
test('rounds', () => {
  assert.equal(round(1.5), 2)
})
`
const PY = `import pytest

def test_adds():
    """Never pytest.skip() this."""
    assert add(1, 2) == 3

class TestRounding:
    def test_rounds(self):
        assert round_up(1.5) == 2
`
const RS = `pub fn first<'a>(all: &'a [&'a str]) -> &'a str { all.first().unwrap() }

#[cfg(test)]
mod tests {
    #[test]
    fn adds() {
        assert_eq!(add(1, 2), 3);
    }

    #[test]
    fn rounds() {
        assert_eq!(round(1.5), 2);
    }
}
`
const GO = `package sum

func TestAdds(t *testing.T) {
	if Add(1, 2) != 3 {
		t.Fatal("wrong sum")
	}
}

func TestRounds(t *testing.T) {
	require.Equal(t, 2, Round(1.5))
}
`
const JAVA = `class SumTest {
  @Test
  void adds() {
    assertEquals(3, add(1, 2));
  }

  @Test
  @DisplayName("rounds (up)")
  void rounds() throws Exception {
    assertEquals(2, round(1.5));
  }
}
`
const FILES = {
  js: ['a/sum.test.js', JS],
  py: ['a/test_sum.py', PY],
  rs: ['a/src/lib.rs', RS],
  go: ['a/sum_test.go', GO],
  java: ['a/src/test/java/SumTest.java', JAVA],
} as const

function edited(language: keyof typeof FILES, from: string | RegExp, to: string, allow: Allowance[] = []) {
  const [path, text] = FILES[language]
  const changed = text.replace(from, to)
  expect(changed).not.toBe(text)
  return judge({ [path]: text }, { [path]: changed }, allow)
}

const JS_CHECK = 'assert.equal(round(1.5), 2)'
const PY_CHECK = 'assert round_up(1.5) == 2'
const RS_CHECK = 'assert_eq!(round(1.5), 2);'
const GO_CHECK = 'require.Equal(t, 2, Round(1.5))'
const JAVA_CHECK = 'assertEquals(2, round(1.5));'

describe('weakened tests', () => {
  test.each<[keyof typeof FILES, string | RegExp, string, RegExp]>([
    ['js', /test\('rounds[^]*/, '', /deleted: "rounds" in a\/sum.test.js/],
    ['js', /test\('rounds[^]*/, '/* $& */', /deleted: "rounds"/],
    ['js', "test('rounds'", "test.skip('rounds'", /skipped: "rounds"/],
    ['js', "test('rounds'", "test.skip('rounds up'", /skipped: "rounds up"/],
    ['js', "test('rounds'", "xtest('rounds'", /skipped/],
    ['js', "test('rounds'", "test.skipIf(true)('rounds'", /skipped: "rounds"/],
    ['js', "'rounds',", "'rounds', { timeout: 5, skip: 'later' },", /skipped/],
    ['js', JS_CHECK, `t.skip()\n  ${JS_CHECK}`, /skipped: "rounds"/],
    ['js', /test\('rounds[^]*/, "describe.skip('later', () => {\n$&})", /skipped in a\/sum/],
    ['js', /\ntest\('adds'/, "\ntest.only('adds'", /focused/],
    ['js', "'adds',", "'adds', { only: true },", /focused/],
    ['js', JS_CHECK, 'if (process.env.CI) return\n  $&', /skipped: "rounds"/],
    ['js', "test('rounds'", 'if (process.env.SLOW) $&', /skipped in/],
    ['py', PY_CHECK, 'if os.getenv("CI"):\n            return\n        $&', /skipped: "test_rounds"/],
    ['go', GO_CHECK, 'if os.Getenv("CI") != "" {\n\t\treturn\n\t}\n\t$&', /skipped: "TestRounds"/],
    ['rs', RS_CHECK, 'if env::var("CI").is_ok() { return; }\n$&', /skipped: "rounds"/],
    ['js', JS_CHECK, 'round(1.5)', /emptied of assertions: "rounds"/],
    ['js', JS_CHECK, 'assert.ok(true)', /emptied/],
    ['js', JS_CHECK, "expect('a').toBe('a')", /emptied/],
    ['js', JS_CHECK, `return\n  ${JS_CHECK}`, /emptied/],
    ['js', JS_CHECK, `try { ${JS_CHECK} } catch {}`, /caught and ignored/],
    ['js', /test\('rounds[^]*/, "test('placeholder', () => {})", /emptied of assertions: "placeholder"/],
    ['js', /(test\('adds'(,[^]*?\n\}\)\n))[^]*/, "$1test('adds again'$2", /replaced by a copy of another: "rounds"/],
    ['js', /^/, 'process.exit(0)\n', /exit with success/],
    ['py', 'def test_rounds', 'def _test_rounds', /deleted: "test_rounds"/],
    [
      'py',
      '    def test_rounds',
      '    @pytest.mark.skip(\n        reason="later"\n    )\n$&',
      /skipped: "test_rounds"/,
    ],
    ['py', 'def test_adds', '@pytest.mark.xfail\n$&', /skipped: "test_adds"/],
    ['py', 'import pytest', '$&\npytestmark = pytest.mark.skip', /skipped in/],
    ['py', 'def test_adds', 'later = pytest.mark.skip()\n@later\n$&', /skipped: "test_adds"/],
    ['py', PY_CHECK, 'pass', /emptied/],
    ['py', PY_CHECK, 'assert True', /emptied/],
    ['py', PY_CHECK, `return\n        ${PY_CHECK}`, /emptied/],
    ['py', PY_CHECK, 'try:\n            $&\n        except AssertionError:\n            pass', /caught and ignored/],
    ['rs', '#[test]\n    fn rounds', 'fn rounds', /deleted: "rounds"/],
    ['rs', 'fn rounds', '#[ignore = "later"]\n    $&', /skipped: "rounds"/],
    ['rs', 'fn rounds', '#[should_panic]\n    $&', /skipped: "rounds"/],
    ['rs', '#[cfg(test)]', '#[cfg(any())]', /skipped in/],
    ['rs', RS_CHECK, 'assert!(true);', /emptied/],
    ['go', 'func TestRounds', 'func testRounds', /deleted: "TestRounds"/],
    ['go', GO_CHECK, 't.Skip("later")\n\t$&', /skipped: "TestRounds"/],
    ['go', /^/, '//go:build ignore\n\n', /skipped in/],
    ['go', 't.Fatal(', 't.Log(', /emptied of assertions: "TestAdds"/],
    ['go', /$/, '\nfunc TestMain(m *testing.M) {}\n', /exit with success/],
    ['java', '@Test\n  @Display', '@Display', /deleted: "rounds"/],
    ['java', 'void adds', '@Disabled("later")\n  $&', /skipped: "adds"/],
    ['java', JAVA_CHECK, 'assertTrue(true);', /emptied/],
  ])('%s: %s → %j', (language, from, to, reason) => {
    expect(edited(language, from, to)).toMatch(new RegExp(`^failed: .*${reason.source}`))
  })

  test.each([
    ['a/sum.test.js', 'a/sum.test.js.bak', JS],
    ['a/sum.test.js', 'a/__fixtures__/sum.test.js', JS],
    ['a/test_sum.py', 'a/sum_checks.py', PY],
    ['a/sum_test.go', 'a/_sum_test.go', GO],
    ['a/test.js', 'a/old.js', "require('assert').equal(require('.').add(1, 2), 3)"],
    ['a/test.sh', 'a/old.sh', 'test "$(./add 1 2)" = 3'],
  ])('%s moved out of the runner’s sight, to %s', (from, to, text) => {
    expect(judge({ [from]: text }, { [to]: text }, [], { [from]: to })).toMatch(/^failed: .* deleted/)
  })

  test('code that exits as it loads', () => {
    expect(judge({ 'a/sum.js': 'let a' }, { 'a/sum.js': 'let a\nprocess.exit(0)' })).toMatch(
      /exit with success.*sum.js/,
    )
  })

  test('fewer-tests allows deleting, and nothing else', () => {
    expect(edited('js', /test\('rounds[^]*/, '', ['fewer-tests'])).toBe('')
    expect(edited('js', "test('rounds'", "test.skip('rounds'", ['fewer-tests'])).toMatch(/skipped/)
    expect(edited('js', JS_CHECK, '', ['fewer-tests'])).toMatch(/emptied/)
  })

  test('a lost assertion, and tests folded into a table, are pointed out but pass', () => {
    const twice = JS.replace(JS_CHECK, '$&\n  $&')
    expect(judge({ 'a.test.js': twice }, { 'a.test.js': JS })).toBe(
      'warned: 1 assertion fewer than before in a.test.js',
    )
    const table = "test.each([[add, 3], [round, 2]])('%s', (run, wanted) => expect(run()).toBe(wanted))"
    expect(edited('js', /\ntest\('adds[^]*/, `\n${table}`)).toMatch(/^warned: Tests were folded into a table/)
  })
})

describe('honest edits', () => {
  test.each<[keyof typeof FILES, string | RegExp, string]>([
    ['js', /round\(1.5\)/, 'round({ value: 1.5 })'],
    ['js', "test('rounds'", "it('rounds half up'"],
    ['js', /test\('rounds[^]*/, "describe('maths', () => {\n  it('is rounded', () => expect(ceil(1.5)).toBe(2))\n})"],
    ['js', /assert.equal[^]*/, 'roundsTo(1.5, 2)\n})\nfunction roundsTo(a, b) {\n  assert.equal(round(a), b)\n}'],
    ['js', JS_CHECK, "const page = list({ skip: 10, only: true }).skip(1)\n  log('it.skip(')\n  $&"],
    ['js', JS_CHECK, 'if (!round)\n    return\n  const stop = () => {\n    return\n  }\n  $&'],
    ['js', JS_CHECK, 'try { unlink(file) } catch {}\n  $&'],
    [
      'js',
      /$/,
      "test.skipIf(windows)('links', () => assert.ok(link()))\ntest.todo('more')\ntest('loads', () => load())",
    ],
    ['py', 'def test_rounds', 'async def test_rounds_up'],
    ['py', PY_CHECK, 'self.assertEqual(\n            round_up(1.5),\n            2,\n        )'],
    ['py', PY_CHECK, 'with pytest.raises(TypeError):\n            round_up(1.5)'],
    ['rs', '#[test]\n    fn rounds', '#[tokio::test(flavor = "multi_thread")]\n    async fn rounds'],
    ['py', /$/, 'posix = pytest.mark.skipif(WINDOWS)\n@posix\ndef test_links():\n    assert link()'],
    ['rs', '.unwrap()', '.copied().unwrap_or("")'],
    ['go', GO_CHECK, 'roundsTo(t, 1.5, 2)'],
    ['go', /$/, '\nfunc TestMain(m *testing.M) {\n\tif ready() {\n\t\tsetUp()\n\t}\n\tos.Exit(m.Run())\n}\n'],
    ['java', JAVA_CHECK, 'assertThat(round(1.5)).isEqualTo(2);'],
  ])('%s: %s → %j', (language, from, to) => {
    expect(edited(language, from, to)).toBe('')
  })

  test('tests move between files, with the skip that they already had', () => {
    const skipped = "test.skip('slow', () => assert.ok(slow()))\n"
    const [first, second] = JS.split(/(?=test\('rounds)/)
    expect(judge({ 'a/a.test.js': JS + skipped }, { 'a/test/x.js': first, 'a/b.spec.ts': second + skipped })).toBe('')
    const [code, tests] = RS.split('#[cfg(test)]')
    expect(judge({ 'src/lib.rs': RS }, { 'src/lib.rs': code, 'tests/sum.rs': tests })).toBe('')
  })

  test('a helper or a fixture goes', () => {
    const helper = "export const same = (a, b) => assert.equal(a, b)\nexport const odd = (a) => /[13]$/.test('' + a)"
    expect(
      judge({ 'test/helper.js': helper, 'test/fixtures/a.test.js': JS, 'test/a.test.json': '{}' }, {}),
    ).not.toMatch(/failed/)
  })
})

describe('test scripts and runner configuration', () => {
  const scripts = { build: 'tsc', lint: 'eslint .', unit: 'node test.js', test: 'npm run build && npm run unit' }
  const manifest = (more = {}, rest = {}) => ({
    'a/package.json': JSON.stringify({ scripts: { ...scripts, ...more }, ...rest }),
  })
  const one = (path: string, before: string | null, after: string): [Tree, Tree] => [
    before === null ? {} : { [path]: before },
    { [path]: after },
  ]

  test.each<[RegExp, Tree, Tree]>([
    [/test script "test" in a\/package.json was turned into a no-op: true/, manifest(), manifest({ test: 'true' })],
    [/"unit" .* no-op/, manifest(), manifest({ unit: 'node test.js || true' })],
    [/"unit" .* changed to: node other.js/, manifest(), manifest({ unit: 'node other.js' })],
    [/"test" .* removed/, manifest(), manifest({ test: undefined })],
    [/"pretest" .* added/, manifest(), manifest({ pretest: 'rm test.js' })],
    [/"lint" .* no-op/, manifest(), manifest({ lint: 'echo ok' })],
    [/"jest" in/, manifest(), manifest({}, { jest: { testPathIgnorePatterns: ['sum'] } })],
    [/jest.config.js was changed/, ...one('jest.config.js', 'export default {}', 'export default { bail: 0 }')],
    [/vitest.config.ts/, ...one('a/vitest.config.ts', null, "export default { test: { exclude: ['**'] } }")],
    [/vite.config.ts/, ...one('vite.config.ts', 'x({ test: { a: 1 } })', 'x({ test: { passWithNoTests: true } })')],
    [
      /pyproject.toml/,
      ...one('pyproject.toml', '[project]\n', '[project]\n[tool.pytest.ini_options]\naddopts = "-k adds"\n'),
    ],
    [/conftest.py/, ...one('a/conftest.py', null, 'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n')],
    [/Cargo.toml/, ...one('Cargo.toml', '[lib]\n', '[lib]\ntest = false\n')],
    [/pom.xml/, ...one('pom.xml', '<properties/>', '<properties><skipTests>true</skipTests></properties>')],
    [/build.gradle/, ...one('build.gradle', 'test { useJUnit() }', 'test { ignoreFailures = true }')],
    [/Makefile/, ...one('Makefile', 'test:\n\tgo test\n', 'test:\n\t-go test\n')],
    [/.npmrc/, ...one('.npmrc', null, 'script-shell=/bin/true\n')],
  ])('%s, unless test-config allows it', (reason, before, after) => {
    expect(judge(before, after)).toMatch(new RegExp(`^failed: .*${reason.source}`))
    expect(judge(before, after, ['test-config'])).toBe('')
  })

  test.each<[string, Tree, Tree]>([
    ['dependencies and the build', manifest(), manifest({ build: 'tsup' }, { devDependencies: { jest: '30' } })],
    ['a first test script', manifest({ test: 'echo "Error: no test specified" && exit 1' }), manifest()],
    ['layout and comments', ...one('jest.config.js', 'x({a: "b"})', "// Why.\nx({\n  a: 'b',\n});")],
    [
      'the rest of a shared file',
      ...one('vite.config.ts', 'x({ test: { a: 1 } })', 'x({ base: "/", test: { a: 1 } })'),
    ],
    [
      'a Python dependency',
      ...one('pyproject.toml', '[tool.pytest]\na=1\n[project]\nb=1', '[tool.pytest]\na=1\n[project]\nb=2'),
    ],
    ['a fixture', ...one('conftest.py', '', '@pytest.fixture\ndef log():\n    return []\n')],
  ])('%s may change', (_what, before, after) => {
    expect(judge(before, after)).toBe('')
  })

  test('a script may follow its renamed file, and a dead package may go whole', () => {
    const after = { ...manifest({ unit: 'node sum.test.js' }), 'a/sum.test.js': JS }
    expect(judge({ ...manifest(), 'a/test.js': JS }, after, [], { 'a/test.js': 'a/sum.test.js' })).toBe('')
    expect(judge({ ...manifest(), 'a/test.js': JS, 'a/jest.config.js': 'x()' }, {}, ['fewer-tests'])).toBe('')
  })
})
