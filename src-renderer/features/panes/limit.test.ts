import { expect, test } from 'vitest'
import { parseLimit } from './limit'

test.each([
  ['20', 20],
  [' $7.50 ', 7.5],
  ['1,500,000', 1_500_000],
  ['1.5M', 1_500_000],
  ['800 k', 800_000],
  ['', null],
  ['7,50', undefined],
  ['0', undefined],
  ['-3', undefined],
  ['k', undefined],
  ['lots', undefined],
])('the limit %j is %j', (text, value) => expect(parseLimit(text)).toBe(value))
