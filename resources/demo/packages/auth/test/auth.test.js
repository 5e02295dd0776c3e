import assert from 'node:assert/strict'
import { test } from 'node:test'
import { captureOutput } from '@shop/logger/testing'
import { issueToken, ownerOf, signIn } from '../src/index.js'

test('a token leads back to its owner', () => {
  assert.equal(ownerOf(issueToken('user-1')), 'user-1')
})

test('an unknown token has no owner', () => {
  assert.equal(ownerOf('made-up'), null)
})

test('a locked account gets no token', () => {
  assert.equal(signIn('user-2', { locked: true }), null)
})

test('signing in logs the user', () => {
  assert.match(
    captureOutput(() => signIn('user-3', { locked: false })),
    /signed in.*user-3/,
  )
})
