import { expect, test } from 'vitest'
import { sliceView } from '../../../e2e/support/views'
import { failureGroups } from './alike'

const failing = (id, name, summary, detail = '') =>
  sliceView(id, 'needs-you', { verdict: 'failed' }, [
    { name, status: 'failed', summary, detail, command: detail ? 'test' : null },
  ])

test('slices group by the error, whatever their tests, files and counts are called', () => {
  const groups = failureGroups([
    failing('a', 'verify', '1 test fails', 'logs a refund\nTypeError: logger.warn is not a function\n at a/x.js:3'),
    failing('b', 'verify', '4 tests fail', 'ships\nTypeError: logger.warn is not a function\n at b/y.js:19'),
    failing('c', 'verify', '1 test fails', 'adds\nTypeError: total is not a function'),
    failing('d', 'leftovers', '1 match left in packages/d/x.js'),
    failing('e', 'leftovers', '12 matches left in packages/e/y.js, packages/e/z.js'),
    failing('f', 'leftovers', '2 matches left in packages/f/y.js'),
    sliceView('g', 'working'),
  ])
  expect(groups).toEqual([
    { reason: '1 match left in packages/d/x.js', slices: ['d', 'e', 'f'] },
    { reason: 'TypeError: logger.warn is not a function', slices: ['a', 'b'] },
  ])
})

test("a runner's own boilerplate does not make different failures alike", () => {
  const tap = (id, message) => failing(id, 'verify', '1 test fails', `not ok 1 - x\n  error: |-\n    ${message}\n`)
  const unequal = (values) => `Expected values to be strictly equal:\n\n    ${values}`
  const groups = failureGroups([
    tap('a', unequal("'late' !== undefined")),
    tap('b', unequal("'EUR' !== 'USD'")),
    tap('c', unequal("'EUR' !== 'USD'")),
    tap('d', 'The input did not match'),
  ])
  expect(groups.map(({ slices }) => slices)).toEqual([['b', 'c']])
})
