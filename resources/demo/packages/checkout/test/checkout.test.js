import assert from 'node:assert/strict'
import { test } from 'node:test'
import { checkOut } from '../src/index.js'

const card = { number: '4000000000001234' }

test('goods, tax and postage are charged together', () => {
  assert.deepEqual(checkOut([{ cents: 1000, count: 2, grams: 300 }], card), { paid: 2900, tracking: 'SH000001' })
})

test('an empty cart sells nothing', () => {
  assert.equal(checkOut([], card), null)
})
