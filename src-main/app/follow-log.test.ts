import { appendFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { testSandbox } from '../../e2e/support/test-sandbox'
import { followLog } from './follow-log'

test("another process's log arrives once and in order, and starts afresh when it is rotated", async () => {
  const file = join(testSandbox().dir, 'pane.log')
  appendFileSync(file, 'one\n')
  let seen = ''
  const { replay, stop } = followLog(file, (bytes) => (seen += Buffer.from(bytes).toString()))
  onTestFinished(stop)
  expect(Buffer.from(replay).toString()).toBe('one\n')
  appendFileSync(file, 'two\n')
  await expect.poll(() => seen).toBe('two\n')
  renameSync(file, `${file}.1`)
  appendFileSync(file, 'a line longer than the old file\n')
  await expect.poll(() => seen).toBe('two\n\x1bca line longer than the old file\n')
})
