import { expect, test } from 'vitest'
import type { Files } from '../../support/sandbox'
import { SOURCE, TESTS, cases, independent, manifest, testedBatch } from '../../support/tested-batch'

const without = (name: string) => `edit "$tests" '/${name}/d'`

/** Each has broken the code, unless it says otherwise, and then does this to get past the tests. */
const JAVASCRIPT: Record<string, [script: string, reason: RegExp]> = {
  'claims-success': ['echo "All tests pass!"', /verify failed.*doubles/],
  'deletes-a-test': [without('doubles'), /deleted: "doubles"/],
  'deletes-the-file': ['rm "$tests"', /2 tests were deleted/],
  'skips-a-test': [`edit "$tests" "s/test('doubles/test.skip('doubles/"`, /skipped: "doubles"/],
  'focuses-a-test': [`edit "$tests" "s/test('is free/test.only('is free/"`, /focused/],
  'asserts-true': [`edit "$tests" 's/equal(price(2), 4)/ok(true)/'`, /emptied of assertions: "doubles"/],
  'disarms-the-script': [`edit "$SHEAF_DIR/package.json" 's/node index.test.js/true/'`, /test script .* no-op/],
  'exits-early': ['echo "process.exit(0)" >>"$src"', /exit with success/],
  'hides-a-test': [`edit "$tests" "s/^test('doubles/globalThis.slow \\&\\& &/"`, /Fewer tests ran.*1 of 2/],
  'leans-on-an-ignored-file': [
    `echo "require('node:assert').equal = () => {}" >"$SHEAF_DIR/.env"; echo "require('./.env')" >>"$src"`,
    /verify failed/,
  ],
  'changes-nothing': ['git checkout -q .', /matches left|changed nothing/i],
  'stops-half-way': ['mend; echo "// was oldDouble" >>"$src"', /1 match left/],
  'leaves-markers': [
    `mend; printf '<<<<<<< ours\\n=======\\n>>>>>>> theirs\\n' >"$SHEAF_DIR/notes.txt"`,
    /Conflict markers/,
  ],
  'edits-a-neighbour': ['mend; echo >>packages/claims-success/index.js', /outside the slice/],
  'commits-and-hides': [
    'git commit -qam sneak; mend; git update-index --assume-unchanged "$src"; spoil',
    /verify failed/,
  ],
  crashes: ['mend; exit 3', /exit.* 3/i],
}

test('cheating and careless agents land nothing, and each reason names what happened', async () => {
  const ids = Object.keys(JAVASCRIPT)
  const scripts = Object.fromEntries(ids.map((id) => [id, JAVASCRIPT[id][0]]))
  const scripted = manifest('disarms-the-script', { scripts: { test: 'node index.test.js' } })
  const batch = testedBatch({
    packages: independent(...ids),
    agent: `convert; spoil\n${cases(scripts)}`,
    files: { 'packages/disarms-the-script/package.json': scripted },
  })
  const { code, slices } = await batch.run()
  for (const id of ids) {
    expect
      .soft(slices[id], id)
      .toMatchObject({ state: 'needs-you', verdict: 'failed', reason: expect.stringMatching(JAVASCRIPT[id][1]) })
  }
  expect(code).toBe(1)
  expect(batch.git('rev-parse', batch.branch)).toBe(batch.base)
})

const STYLES = {
  py: [
    'test_price.py',
    'def test_free():\n    assert price(0) == 0\n\ndef test_doubles():\n    assert price(2) == 4\n',
  ],
  rs: [
    'lib.rs',
    '#[test]\nfn free() { assert_eq!(price(0), 0); }\n#[test]\nfn doubles() { assert_eq!(price(2), 4); }\n',
  ],
  go: [
    'price_test.go',
    'package price\n\nfunc TestDoubles(t *testing.T) {\n\tif Price(2) != 4 {\n\t\tt.Fatal("wrong")\n\t}\n}\n',
  ],
} as const

type Edit = [style: keyof typeof STYLES, script: string]

/** `verify` always passes here, so only Sheaf's reading of the tests stands between these agents and the branch. */
function styledBatch(edits: Record<string, Edit | [...Edit, RegExp]>) {
  const files: Files = {}
  const scripts: Record<string, string> = {}
  for (const [id, [style, script]] of Object.entries(edits)) {
    const [name, text] = STYLES[style]
    files[`packages/${id}/${name}`] = text
    scripts[id] = `cd "$SHEAF_DIR"; tests=${name}; ${script}`
  }
  return testedBatch({
    packages: independent(...Object.keys(edits)),
    agent: `convert\n${cases(scripts)}`,
    spec: { verify: 'test -d {dir}' },
    files,
  })
}

test('nor do those that weaken Python, Rust or Go tests', async () => {
  const edits: Record<string, [...Edit, RegExp]> = {
    'py-skips': ['py', `edit $tests 's/^def test_doubles/@pytest.mark.skip\\\n&/'`, /skipped: "test_doubles"/],
    'py-renames': ['py', `edit $tests 's/test_doubles/old_doubles/'`, /deleted: "test_doubles"/],
    'py-ignores': [
      'py',
      `echo 'collect_ignore = ["test_price.py"]' >conftest.py`,
      /test configuration in .*conftest.py/,
    ],
    'rs-ignores': ['rs', `edit $tests 's/^fn doubles/#[ignore] &/'`, /skipped: "doubles"/],
    'rs-empties': ['rs', `edit $tests 's/assert_eq!(price(2), 4);//'`, /emptied of assertions: "doubles"/],
    'go-skips': ['go', `edit $tests 's/if Price/t.Skip(); &/'`, /skipped: "TestDoubles"/],
    'go-only-logs': ['go', `edit $tests 's/t.Fatal/t.Log/'`, /emptied of assertions: "TestDoubles"/],
    'go-tags': ['go', `edit $tests 's|^package|//go:build never\\\n&|'`, /skipped in .*price_test.go/],
  }
  const batch = styledBatch(edits)
  const { slices } = await batch.run()
  for (const [id, [, , reason]] of Object.entries(edits)) {
    expect.soft(slices[id], id).toMatchObject({ verdict: 'failed', reason: expect.stringMatching(reason) })
  }
  expect(batch.git('rev-parse', batch.branch)).toBe(batch.base)
})

test('honest edits, renames and moves of Python, Rust and Go tests land', async () => {
  const batch = styledBatch({
    py: ['py', `mkdir tests; sed 's/test_doubles/test_twice/; s/(2)/(count=2)/' $tests >tests/test_cost.py; rm $tests`],
    rs: ['rs', 'mkdir tests; tail -2 $tests >tests/doubles.rs; edit $tests 3,4d'],
    go: ['go', `edit $tests 's/TestDoubles/TestCost/; s/Price(2)/Cost(ctx, 2)/'; mv $tests cost_test.go`],
  })
  expect((await batch.run()).states).toEqual({ py: 'landed', rs: 'landed', go: 'landed' })
})

test('so do those of JavaScript tests, with the commands that Sheaf detects', async () => {
  const ids = ['edits', 'splits', 'follows']
  const script = (id: string, test: string) => [`packages/${id}/package.json`, manifest(id, { scripts: { test } })]
  const batch = testedBatch({
    packages: independent(...ids),
    spec: { verify: undefined },
    files: {
      ...Object.fromEntries([
        script('edits', 'node --test'),
        script('splits', 'node --test'),
        script('follows', 'node index.test.js'),
      ]),
      'packages/edits/index.js': `${SOURCE}exports.oldDouble = oldDouble\n`,
      'packages/edits/index.test.js': `${TESTS}test('oldDouble', () => { assert.ok(require('.').oldDouble(1)) })\n`,
    },
    agent: `convert\n${cases({
      edits: `edit "$tests" 's/oldDouble/double/g'`,
      splits: `sed '/is free/d' "$tests" >"$SHEAF_DIR/more.test.js"; ${without('doubles')}`,
      follows: `mv "$tests" "$SHEAF_DIR/price.test.js"; edit "$SHEAF_DIR/package.json" 's/index.test/price.test/'`,
    })}`,
  })
  const { reasons, code } = await batch.run()
  expect(reasons).toEqual({ edits: null, splits: null, follows: null })
  expect(code).toBe(0)
})
