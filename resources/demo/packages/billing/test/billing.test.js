import assert from 'node:assert/strict'
import { test } from 'node:test'
import { captureOutput } from '@shop/logger/testing'
import { charge, invoiceTotal } from '../src/index.js'

const card = { number: '4000000000001234' }

test('a charge reports what was paid', () => {
  assert.deepEqual(charge(card, 500), { paid: 500, last4: '1234' })
})

test('an empty charge pays nothing', () => {
  assert.deepEqual(charge(card, 0), { paid: 0 })
})

test('the card number is never logged', () => {
  assert.doesNotMatch(
    captureOutput(() => charge(card, 500)),
    /4000000000001234/,
  )
})

test('tax is rounded to a whole cent', () => {
  assert.equal(invoiceTotal([{ cents: 333, count: 3 }], 0.2), 1199)
})
