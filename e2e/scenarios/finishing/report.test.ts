import { expect, test } from 'vitest'
import { cases, testedBatch } from '../../support/tested-batch'

test('the report tells passed from unverified, and says what is left and what to do', async () => {
  const batch = testedBatch({
    packages: { good: [], bare: [], bad: [], blocked: ['bad'] },
    spec: { untested: 'land', repair: ['retry'], slices: { bare: { verify: false } } },
    agent: `convert\n${cases({ bad: 'spoil' })}`,
  })
  await batch.run()
  const { stdout, code } = await batch.cli('report')
  const section = (title: string) => stdout.split(/^## /m).find((text) => text.startsWith(title))
  expect(code).toBe(0)
  expect(stdout).toContain('**2 of 4 slices landed** (1 passed, 1 unverified); **1 needs a person**')
  expect(stdout).toMatch(/4 matches of `oldDouble` left, from 8[^]*4 attempts in \d/)
  expect(section('Landed\n')).toMatch(/`good`.*`node packages\/good\/index.test.js` \(2 tests\)/)
  expect(section('Landed unverified')).toContain('`bare`')
  expect(section('Needs a person')).toMatch(/`bad`[^]*`sheaf\/rename\/slices\/bad`[^]*0 == 4/)
  expect(section('Not landed')).toContain('`blocked` is waiting for `bad`')
  expect(section('Matches left')).toContain('`packages/bad/index.js`: 2')
  expect(section('Next steps')).toContain('`sheaf retry bad --run rename`')
  expect(stdout).not.toContain(batch.sandbox.dir)
})
