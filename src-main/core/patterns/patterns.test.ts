import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { readCode } from '../../syntax/code'
import { fileHunks } from './file-hunks'
import { groupHunks } from './group'
import { signatureOf } from './signature'
import { splitChange } from './split'

const text = (text) => ({ kind: 'text', text, bytes: text.length, encoding: 'UTF-8', endings: 'LF' })
const edited = (slice, path, before, after) =>
  fileHunks(
    slice,
    { path, from: null, status: 'modified', oldMode: '100644', newMode: '100644', oldBlob: 'a', newBlob: 'b' },
    { before: text(before), after: text(after) },
    readCode,
  )
const keysIn = (path, [before, after]) =>
  edited('s', path, `${before}\n`, `${after}\n`).map(({ signature }) => signature.key)
const keyOf = ([before, after]) => signatureOf(before.split('\n'), after.split('\n')).key

const usual = ["console.log('invoice', total)", "logger.info('invoice', { total })"]

describe('the same change', () => {
  test.each([
    ['other names and literals', ['console.log("no hits", n)', 'logger.info("no hits", { n })']],
    ['other code around it', ["  if (a > 1) console.log('x', n);", "  if (a > 1) logger.info('x', { n });"]],
    ['wrapped by a formatter', ["console.log('x', n)", "logger.info(\n  'x',\n  { n },\n)"]],
    ['twice on a line', [`${usual[0]}; console.log('b', c)`, `${usual[1]}; logger.info('b', { c })`]],
    ['a variable named like the new method', ["console.log('x', info)", "logger.info('x', { info })"]],
    ['names that are not ASCII', ["console.log('größe', größe)", "logger.info('größe', { größe })"]],
  ])('with %s', (_, change) => expect(keyOf(change)).toBe(keyOf(usual)))

  test.each([
    ['swapped arguments', ["f('a b c', x)", "f(x, 'a b c')"], ["f('d', total)", "f(total, 'd')"]],
    ['an edit inside a string', ["from './old/a'", "from './new/a'"], ["from '../x/old/b'", "from '../x/new/b'"]],
    ['other quotes', ["f('a b')", 'f("a b")'], ["g('c')", 'g("c")']],
    ['a name used again', ['f(user.id)', 'f({ id: user.id })'], ['f(cart.size)', 'f({ size: cart.size })']],
  ])('for %s', (_, a, b) => expect(keyOf(a)).toBe(keyOf(b)))
})

describe('another change', () => {
  test.each([
    ['another method', "logger.error('invoice', { total })"],
    ['an altered literal', "logger.info('Invoice', { total })"],
    ['an altered space in a literal', "logger.info('invoice ', { total })"],
    ['a dropped argument', "logger.info('invoice')"],
    ['a new value', "logger.info('invoice', { total: total * 2 })"],
    ['swapped arguments', "logger.info({ total }, 'invoice')"],
    ['braces in another place', "logger.info({ 'invoice', total })"],
    ['a shift in indentation', "    logger.info('invoice', { total })"],
    ['a line turned into a comment', "// logger.info('invoice', { total })"],
  ])('with %s', (_, after) => expect(keyOf([usual[0], after])).not.toBe(keyOf(usual)))

  test('with other numbers', () => expect(keyOf(['wait(1)', 'wait(2)'])).not.toBe(keyOf(['wait(1)', 'wait(3)'])))
})

describe('by syntax tree', () => {
  const inFunction = {
    go: (body) => `package p\nfunc f() {\n${body}\n}`,
    rs: (body) => `fn f() {\n${body}\n}`,
    java: (body) => `class A {\nvoid f() {\n${body}\n}\n}`,
    kt: (body) => `fun f() {\n${body}\n}`,
  }
  const keys = (ending, change) => keysIn(`a.${ending}`, change.map(inFunction[ending] ?? String))
  const migration = ['get(url, options)', 'get({ url, ...options })']

  test.each([
    [
      'js',
      'a call that was on several lines already',
      usual,
      ["console.log(\n  'x',\n  n,\n)", "logger.info(\n  'x',\n  { n },\n)"],
    ],
    ['js', 'a call that now fits one line', usual, ["console.log(\n  'x',\n  n\n)", "logger.info('x', { n })"]],
    ['js', 'new quotes and semicolons', usual, ["console.log('it\\'s', n)", 'logger.info("it\'s", { n });']],
    [
      'js',
      'other indentation',
      usual,
      ["if (a) {\n  console.log('x', n)\n}", "if (a) {\n\tlogger.info('x', { n })\n}"],
    ],
    [
      'ts',
      'brackets that a formatter added',
      usual,
      ["const f = n => console.log('x', n)", "const f = (n) => (\n  logger.info('x', { n })\n)"],
    ],
    [
      'ts',
      'a chain that was broken up',
      migration,
      ['await get(url, options).then(a).catch(b)', 'await get({ url, ...options })\n  .then(a)\n  .catch(b)'],
    ],
    [
      'js',
      'a call inside a callback',
      migration,
      ["it('x', () => {\n  get(a, b)\n})", "it('x', () => {\n  get({\n    a,\n    ...b,\n  })\n})"],
    ],
    ['js', 'whole expressions that swap places', ['f(a, b)', 'f(b, a)'], ['f(g(x.y, 1), h(z))', 'f(h(z), g(x.y, 1))']],
    [
      'js',
      'a wrapped call in any place',
      ['x = old(a)', 'x = wrap(old(a))'],
      ['h(old(b, c), 1)', 'h(wrap(old(b, c)), 1)'],
    ],
    [
      'js',
      'a new last key',
      ['f({ a })', 'f({ a, on: true })'],
      ['f({\n  b,\n  c,\n})', 'f({\n  b,\n  c,\n  on: true,\n})'],
    ],
    [
      'js',
      'the same method earlier in its chain',
      ['a.expect(1)', 'a.check(1)'],
      ['a.expect(2).expect(3)', 'a.expect(2).check(3)'],
    ],
    ['js', 'an added import', ['a()', "import x from 'y'\na()"], ['b();', 'import x from "y";\nb();']],
    [
      'py',
      'a call that black spread out',
      ["log('a', n)", "info('a', count=n)"],
      ["def f():\n    log('b', m.n)", 'def f():\n    info(\n        "b",\n        count=m.n,\n    )'],
    ],
    [
      'go',
      'a call on several lines',
      ['Old(a, b)', 'New(ctx, a, b)'],
      ['Old(\nc,\nd(e),\n)', 'New(\nctx,\nc,\nd(e),\n)'],
    ],
    ['rs', 'a call on several lines', ['old(a, b);', 'new(a, &b);'], ['old(\nc,\nd.e,\n);', 'new(\nc,\n&d.e,\n);']],
    ['java', 'a call on several lines', ['old(a, b);', 'now(a, of(b));'], ['old(\nc,\nd);', 'now(\nc,\nof(d));']],
    ['kt', 'a call on several lines', ['old(a, b)', 'now(a, size = b)'], ['old(\nc,\nd,\n)', 'now(\nc,\nsize = d,\n)']],
  ])('%s: the same change with %s', (ending, _, one, other) => {
    expect(keys(ending, one)).toHaveLength(1)
    expect(keys(ending, other)).toEqual(keys(ending, one))
  })

  test.each([
    ['js', 'brackets that set the order', 'old((a + b) * c)', 'now(a + b * c)'],
    ['js', 'brackets around two values', 'old((a, b))', 'now(a, b)'],
    ['js', 'a semicolon that kept two statements apart', 'old(a);\n[b].map(c)', 'now(a)\n[b].map(c)'],
    ['js', 'space in a template', 'old(`a ${b}`)', 'now(`a  ${b}`)'],
    ['js', 'a hole in a list', 'old([a, ,])', 'now([a])'],
    ['js', 'a comment', 'old(a) // why', 'now(a) // how'],
    ['py', 'a tuple of one', 'old((a,))', 'now((a))'],
    ['py', 'a kind of string', "old(b'a')", "now('a')"],
    ['py', 'leaving a block', 'if x:\n    y()\n    old(a)', 'if x:\n    y()\nnow(a)'],
    ['rs', 'a value that is no longer returned', 'old(a)', 'now(a);'],
    ['java', 'a character that became a string', "old('a');", 'now("a");'],
    ['kt', 'a value that can now change', 'val x = old(a)', 'var x = now(a)'],
  ])('%s: %s is more than formatting', (ending, _, before, after) => {
    const rename = keys(ending, [before, before.replace('old', 'now')])
    expect(keys(ending, [before, after])).not.toEqual(rename)
  })

  test('what is another change by its lines is another by its tree', () => {
    const others = [
      "logger.error('invoice', { total })",
      "logger.info('Invoice', { total })",
      "logger.info('invoice ', { total })",
      "logger.info('invoice')",
      "logger.info('invoice', { total: total * 2 })",
      "logger.info({ total }, 'invoice')",
      "logger.info(['invoice'], total)",
      "logger.info('invoice', [total])",
      "// logger.info('invoice', { total })",
    ]
    const all = [usual[1], ...others].map((after) => keys('js', [usual[0], after]).join())
    expect(new Set(all).size).toBe(all.length)
  })

  test('a file with no grammar, or one that does not parse, shares the plain patterns', () => {
    expect(keysIn('a.vue', usual)).toEqual(keys('js', usual))
    expect(
      keys(
        'js',
        usual.map((line) => `${line}\nif (`),
      ),
    ).toEqual(keys('js', usual))
  })

  test('a file that was only formatted is one pattern', () => {
    const file = (indent, end) =>
      [
        'a(() => {',
        `${indent}b(() => {`,
        `${indent}${indent}if (c) d('e')${end}`,
        `${indent}})${end}`,
        `})${end}`,
        '',
      ].join('\n')
    const groups = groupHunks(edited('s', 'a.js', file('  ', ''), file('    ', ';').replaceAll("'", '"')))
    expect(groups.map(({ summary }) => summary)).toEqual(['Formatting'])
  })

  test('a hunk shows the changed lines, under the title of its whole call', () => {
    const [{ hunk, signature }] = edited('s', 'a.js', 'get(\n  a,\n  b,\n)\n', 'get(\n  a,\n  { b },\n)\n')
    expect([hunk.line, hunk.added, signature.summary]).toEqual([3, ['  { b },'], 'get(a, b) → get(a, { b })'])
  })

  test('every changed line is in one hunk', () => {
    const statement = fc.constantFrom(
      '  a(b);',
      'a(b)',
      'a(\nb,\nc\n)',
      'a(\nb,\nd\n)',
      'if (x) {\na(b)\n}',
      '',
      '// c',
      'y = [\nb,\n]',
    )
    const source = fc.array(statement, { minLength: 1, maxLength: 5 }).map((all) => `start()\n${all.join('\n')}\n`)
    fc.assert(
      fc.property(source, source, (before, after) => {
        const lines = before.split('\n')
        for (const { hunk } of edited('s', 'a.js', before, after))
          lines.splice(hunk.line - 1, hunk.removed.length, ...hunk.added)
        expect(lines.join('\n')).toBe(after)
      }),
    )
  })
})

test('changes on neighbouring lines are separate hunks', () => {
  const before = "console.log('a', a)\nconsole.log('b', b)\nend()\n"
  const after = "import { logger } from 'logger'\nlogger.info('a', { a })\nlogger.info(\n  'b',\n  { b },\n)\nend()\n"
  const groups = groupHunks(edited('s', 'a.js', before, after))
  expect(groups.map((group) => group.hunks.map((hunk) => hunk.line))).toEqual([[1], [2, 3]])
})

test('the spans turn any text into the other', () => {
  const lines = fc.array(fc.constantFrom('a(b)', 'a(c)', 'f(', ')', '', '  x = 1', 'y = [', ']'), { maxLength: 14 })
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const result = [...before]
      for (const span of splitChange(before, after).reverse()) {
        result.splice(span.oldStart, span.oldEnd - span.oldStart, ...after.slice(span.newStart, span.newEnd))
      }
      expect(result).toEqual(after)
    }),
  )
})

test('the rarest comes first, below tests, configuration and lockfiles', () => {
  const alike = Array.from({ length: 30 }, (_, n) =>
    edited(
      `p${n}`,
      `p${n}/index.js`,
      `start()\nconsole.log('m${n}', v${n})\n`,
      `const log = named('p${n}')\nstart()\nlog.info('m${n}', { v${n} })\n`,
    ),
  )
  const groups = groupHunks([
    ...alike.flat(),
    ...edited('odd', 'odd/index.js', "console.log('m', v)\n", "log.info('m', { v: 0 })\n"),
    ...edited('p1', 'p1/a.test.js', 'is(1)\nx\nis(1)\n', 'is(2)\nx\nis(2)\n'),
    ...edited('p2', 'package-lock.json', 'a\nb\nc\n', 'A\nb\nC\n'),
    ...edited('p3', 'p3/tsconfig.json', '"strict": true\n', '"strict": false\n'),
  ])
  expect(groups.map((group) => [group.sensitivity, group.hunks.length, group.hunks[0].slice])).toEqual([
    ['lockfile', 1, 'p2'],
    ['configuration', 1, 'p3'],
    ['tests', 2, 'p1'],
    [null, 1, 'odd'],
    [null, 30, 'p0'],
    [null, 30, 'p0'],
  ])
})

test.each([
  [
    ["  const r = await get(base + '/a', opts)"],
    ["  const r = await get({ url: base + '/a', ...opts })"],
    "get(base + '/a', opts) → get({ url: base + '/a', ...opts })",
  ],
  [
    ["console.log('a', b)"],
    ['logger.info(', "  'a',", '  { b },', ')'],
    "console.log('a', b) → logger.info('a', { b })",
  ],
  [["console.log('a')"], ["logger.info('a')"], 'console.log → logger.info'],
])('a pattern is titled with a short before and after', (before, after, title) =>
  expect(signatureOf(before, after).summary).toBe(title),
)

test('a large file keeps a hunk for each change, and tests inside a source file are tests', () => {
  const lines = (name) => Array.from({ length: 4000 }, (_, n) => `${name}(${n});\n${n % 3 ? '' : '}\n'}`).join('')
  const file = (name) => `${lines(name)}#[cfg(test)]\nmod tests {\n${name}(0);\n}\n`
  const groups = groupHunks(edited('s', 'src/lib.rs', file('old'), file('new')))
  expect(groups.map(({ sensitivity, hunks }) => [sensitivity, hunks.length])).toEqual([
    ['tests', 1],
    [null, 4000],
  ])
})
