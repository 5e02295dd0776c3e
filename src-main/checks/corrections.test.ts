import { expect, test } from 'vitest'
import { fileHunks } from '../core/patterns/file-hunks'
import { patternOf } from '../core/patterns/group'
import { readCode } from '../syntax/code'
import { correctionCheck } from './corrections'

const change = {
  path: 'a.js',
  from: null,
  status: 'modified',
  oldMode: '100644',
  newMode: '100644',
  oldBlob: 'a',
  newBlob: 'b',
}
const side = (text) => ({ kind: 'text', path: 'a.js', text, bytes: text.length, binary: false })
const statusOf = (rejects, before, after) =>
  correctionCheck(
    's',
    [{ change, before: side(before), after: side(after) }],
    [{ id: 1, text: '', forbid: null, rejects }],
  ).status

test('a rejected pattern is caught however it is laid out, and its correction is not', () => {
  const [{ signature }] = fileHunks(
    's',
    change,
    { before: side("log('a', b)\n"), after: side("info('a', b)\n") },
    readCode,
  )
  const rejects = { pattern: patternOf(signature), sample: '', bySyntax: true }
  expect(statusOf(rejects, "log('c', d)\n", 'info(\n  "c",\n  d,\n);\n')).toBe('failed')
  expect(statusOf(rejects, "log(\n  'c',\n  d,\n)\n", "info(\n  'c',\n  { d },\n)\n")).toBe('passed')
})

test('a rejection that a run stored by its lines still holds', () => {
  const rejects = { pattern: 'eb0d26b762049de2', sample: '-log(\'a\')\n+info("a");' }
  expect(statusOf(rejects, "log('c')\n", 'info("c");\n')).toBe('failed')
})
