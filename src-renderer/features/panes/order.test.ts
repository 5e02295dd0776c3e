import fc from 'fast-check'
import { expect, test } from 'vitest'
import { sliceView } from '../../../e2e/support/views'
import { filterSlices, gridOrder, listRows, seat, slicesOf } from './order'
import { statusOf } from './status'

const slices = [
  sliceView('logger', 'landed'),
  sliceView('ledger', 'needs-you', { verdict: 'failed', reason: '2 tests fail' }),
  sliceView('cart', 'waiting'),
  sliceView('search', 'ready'),
  sliceView('auth', 'working', { attention: { kind: 'waiting', message: 'asks' } }),
  sliceView('tax', 'working'),
]

test('the list puts a live question first, then what has stopped, then what is ready', () => {
  expect(slicesOf(listRows(slices))).toEqual(['auth', 'ledger', 'search', 'tax', 'cart', 'logger'])
})

test('the filter looks at the name, the state and the reason', () => {
  const found = (text, group = null) => filterSlices(slices, { text, group }).map(({ id }) => id)
  expect(found('TESTS fail')).toEqual(['ledger'])
  expect(found('passed')).toEqual(['search'])
  expect(found('', 'Needs you')).toEqual(['ledger', 'auth'])
  expect(found('ger', 'Landed')).toEqual(['logger'])
})

test('a new pane takes the place of one that landed, unless the person is looking at that one', () => {
  const now = [sliceView('a', 'landed'), sliceView('b', 'working'), sliceView('c', 'ready'), sliceView('d', 'working')]
  expect(gridOrder(now, ['a', 'b', 'c'], null)).toEqual({ live: ['d', 'b', 'c'], rest: ['a'] })
  expect(gridOrder(now, ['a', 'b', 'c'], 'a')).toEqual({ live: ['a', 'b', 'c', 'd'], rest: [] })
})

test('the grid holds each slice exactly once and comes to rest, whatever came before', () => {
  const ids = 'abcdefgh'.split('')
  const states = fc.array(fc.constantFrom('waiting', 'working', 'landed'), { maxLength: ids.length })
  fc.assert(
    fc.property(states, fc.shuffledSubarray(ids), fc.constantFrom(...ids), (drawn, before, selected) => {
      const now = drawn.map((state, index) => sliceView(ids[index], state))
      const { live, rest } = gridOrder(now, before, selected)
      expect([...live, ...rest].sort()).toEqual(ids.slice(0, drawn.length))
      expect(gridOrder(now, live, selected).live).toEqual(live)
    }),
  )
})

test('a slice keeps its seat while it is shown, and none is added while one is free', () => {
  const page = fc.shuffledSubarray('abcdefgh'.split(''))
  fc.assert(
    fc.property(page, page, page, (first, second, shown) => {
      const before = seat(second, seat(first, new Map()))
      const seats = seat(shown, before)
      expect([...seats.keys()].sort()).toEqual([...shown].sort())
      expect(new Set(seats.values()).size).toBe(shown.length)
      expect(new Set([...before.values(), ...seats.values()]).size).toBe(Math.max(second.length, shown.length))
      for (const id of second.filter((each) => shown.includes(each))) expect(seats.get(id)).toBe(before.get(id))
      expect(seat(shown, seats)).toBe(seats)
    }),
  )
})

test("a row gives a failure's own words first", () => {
  const detail = (reason) => statusOf(sliceView('a', 'needs-you', { reason })).detail
  expect(detail('verify failed for a: Exited with code 1: TypeError: no')).toBe('TypeError: no')
  expect(detail('verify failed for b: 2 tests failed')).toBe('verify failed for b: 2 tests failed')
})

test('what did not pass is never labelled as if it had', () => {
  expect(statusOf(sliceView('a', 'ready', { verdict: 'unverified' })).label).toBe('Unverified')
  expect(statusOf(sliceView('a', 'landed', { verdict: 'unverified' })).label).toBe('Landed, unverified')
  expect(statusOf(sliceView('a', 'landed', { verdict: 'failed', waived: [] })).label).toBe('Landed, accepted')
})
