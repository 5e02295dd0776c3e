import { expect, test } from 'vitest'
import { comparedFiles, linesOfItsOwn } from './differences'

const left = (path, newBlob) => ({ path, newBlob, newMode: '100644' })

test('a file differs when candidates left it differently or only some touched it, and those come first', () => {
  const first = [left('alike', '1'), left('other', '1'), left('lone', '1')]
  expect(comparedFiles([first, [left('alike', '1'), left('other', '2')]])).toEqual([
    { path: 'lone', differs: true },
    { path: 'other', differs: true },
    { path: 'alike', differs: false },
  ])
})

test('a line is marked when any other candidate lacks it, wherever they have the rest', () => {
  expect(linesOfItsOwn('all\nsome\nmine', ['extra\nall\nsome', 'all'])).toEqual([2, 3])
})
