import assert from 'node:assert/strict'
import { test } from 'node:test'
import { captureOutput } from '@shop/logger/testing'
import { placeOrder, refund } from '../src/index.js'

test('orders get different ids', () => {
  assert.notEqual(placeOrder([]).id, placeOrder([]).id)
})

test('a refund changes the state', () => {
  assert.equal(refund(placeOrder([]), 'late').state, 'refunded')
})

test('a refund logs the reason', () => {
  const order = placeOrder([])
  assert.match(
    captureOutput(() => refund(order, 'late')),
    /late/,
  )
})
