import { expect, test } from 'vitest'
import { differingStatements } from './statements'

function linesThatDiffer(path: string, before: string, after: string) {
  const { removed, added } = differingStatements({ path, text: before }, { path, text: after })
  return { removed: removed.flatMap(({ lines }) => lines), added: added.flatMap(({ lines }) => lines) }
}

test('a new statement is found on its own line, and not on that of its twin in another function', () => {
  const other = 'function b() {\n  save()\n}\n'
  expect(linesThatDiffer('a.js', `function a() {\n}\n${other}`, `function a() {\n  save()\n}\n${other}`)).toEqual({
    removed: [],
    added: [2],
  })
})

test('moving, wrapping or commenting code changes no statement, and repeating it does', () => {
  expect(linesThatDiffer('a.js', 'a(1)\nb(2)\n', '// Why\nb(\n  2,\n)\na(1)\n')).toEqual({ removed: [], added: [] })
  expect(linesThatDiffer('a.js', 'a(1)\n', 'a(1)\na(1)\n')).toEqual({ removed: [], added: [2] })
})

test('an attribute belongs to the item below it', () => {
  const after = '#[inline]\n// Why\nfn a() {}\nfn b() {}\n'
  expect(linesThatDiffer('a.rs', 'fn a() {}\n#[inline]\nfn b() {}\n', after)).toEqual({
    removed: [1, 2, 3],
    added: [1, 3, 4],
  })
})
