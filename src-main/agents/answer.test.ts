import { expect, test } from 'vitest'
import { answerIn, failureOf } from './answer'

test.each([
  '{"a":{"b":"}"}}',
  'Here it is:\n```json\n{"a":{"b":"}"}}\n```',
  'I saw `if (x) { y }` and {"a": 1} there.\n{"a":{"b":"}"}}\n',
])('the answer is the object that %j ends with', (reply) => {
  expect(answerIn(reply, null)).toEqual({ type: 'structured', value: { a: { b: '}' } }, usage: null })
})

test.each(['', 'No idea.', '{"a": '])('%j is no answer', (reply) => {
  expect(answerIn(reply, null).type).toBe('no-answer')
})

test.each([
  ['API Error: 529 Overloaded', 'provider-trouble'],
  ['Please run /login', 'provider-trouble'],
  ["You've hit your usage limit.", 'provider-trouble'],
  ['API Error: 400 Prompt is too long', 'no-answer'],
  ["error: unknown option '--nope'", 'no-answer'],
])('%j is %s', (reason, type) => {
  expect(failureOf('Agent', reason)).toEqual({ type, message: `Agent: ${reason}` })
})
