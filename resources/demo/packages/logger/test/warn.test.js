import assert from 'node:assert/strict'
import { test } from 'node:test'
import { warn } from '../src/index.js'
import { captureOutput } from '../src/testing.js'

test('a warning names its level and its message', () => {
  assert.match(
    captureOutput(() => warn('low stock')),
    /warn.*low stock/i,
  )
})

test('a warning is one line', () => {
  assert.equal(captureOutput(() => warn('low stock')).split('\n').length, 2)
})
