import assert from 'node:assert/strict'
import { test } from 'node:test'
import { label, rate } from '../src/index.js'

test('a started kilogram counts in full', () => {
  assert.equal(rate(1001), 600)
})

test('a label holds the order id', () => {
  assert.equal(label(42), 'SH000042')
})
