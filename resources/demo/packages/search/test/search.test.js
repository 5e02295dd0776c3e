import assert from 'node:assert/strict'
import { test } from 'node:test'
import { buildIndex, query } from '../src/index.js'

const index = buildIndex(['Blue mug', 'Blue pen', 'Red mug'])

test('a word finds every title that has it', () => {
  assert.deepEqual(query(index, 'mug'), ['Blue mug', 'Red mug'])
})

test('case does not matter', () => {
  assert.equal(query(index, 'BLUE').length, 2)
})

test('an unknown word finds nothing', () => {
  assert.deepEqual(query(index, 'green'), [])
})
