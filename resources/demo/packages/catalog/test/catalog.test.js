import assert from 'node:assert/strict'
import { test } from 'node:test'
import { discount, importProducts } from '../src/index.js'

test('each row becomes a product', () => {
  assert.deepEqual(importProducts('mug,900\n'), [{ sku: 'mug', cents: 900 }])
})

test('a row with no price is left out', () => {
  assert.equal(importProducts('mug,900\npen,').length, 1)
})

test('a discount is a percentage', () => {
  assert.equal(discount({ sku: 'mug', cents: 900 }, 10).cents, 810)
})
