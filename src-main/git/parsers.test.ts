import fc from 'fast-check'
import { expect, test } from 'vitest'
import { writeFiles } from '../../e2e/support/sandbox'
import { testSandbox } from '../../e2e/support/test-sandbox'
import { changesBetween, parseChanges } from './changes'
import { uncommittedPaths } from './checkout-facts'
import { blobSizes, listFiles, parseListing } from './listing'
import { parseMerge } from './objects'
import { listTree, readBlobs } from './trees'

const SEED = Number(process.env.FUZZ_SEED ?? 1)

const name = fc.string({
  unit: fc.constantFrom(...' \t\n"\'\\*?[]:-.#!ßあa'.split(''), '😀', ' -> ', '100644 blob'),
  maxLength: 8,
})
const content = fc.oneof(
  fc.uint8Array(),
  fc.constantFrom('\n', `${'a'.repeat(40)} blob 3\n`, ' missing\n').map((text) => Buffer.from(text)),
)

test('listings, contents and status survive any file name and any bytes', async () => {
  const sandbox = testSandbox()
  // The number makes each name unique, and never `.` or `..`.
  const files = Object.fromEntries(
    fc
      .sample(fc.tuple(name, name, content), { seed: SEED, numRuns: 400 })
      .map(([dir, file, bytes], at) => [`${dir}d/${file}${at}${file}_`, bytes]),
  )
  const place = { cwd: sandbox.repo({}), env: sandbox.env }
  const paths = Object.keys(files).sort()
  writeFiles(place.cwd, files)
  expect((await uncommittedPaths(place)).sort()).toEqual(paths)

  sandbox.commit(place.cwd, {})
  const listed = await listFiles(place, 'HEAD')
  const ids = listed.map(({ id }) => id)
  const expected = listed.map(({ path }) => Buffer.from(files[path]))
  expect(listed.map(({ path }) => path).sort()).toEqual(paths)
  expect(await blobSizes(place, ids)).toEqual(expected.map(({ length }) => length))
  expect(await listTree(place, 'HEAD')).toMatchObject(listed.map(({ path, id }) => ({ path, id })))
  expect((await changesBetween(place, 'HEAD~1', 'HEAD')).map(({ path }) => path).sort()).toEqual(paths)
  const blobs = await readBlobs(place, ['f'.repeat(40), ...ids])
  expect(ids.map((id) => blobs.get(id))).toEqual(expected)
})

test('output that is cut short or garbled crashes no parser, and is never read as more than it holds', () => {
  const id = 'a'.repeat(40)
  const pieces = [
    `:100644 100644 ${id} ${id} M`,
    `:100644 100644 ${id} ${id} R90`,
    '1\t2\t',
    '-\t-\t',
    `100644 blob ${id}\t`,
    id,
    ':',
  ]
  const fields = fc.array(fc.oneof(fc.constantFrom(...pieces), name, fc.string({ unit: 'binary' })))
  const holds = fc.property(fields, (output) => {
    expect(parseChanges(output).length).toBeLessThanOrEqual(output.filter((field) => field.startsWith(':')).length)
    expect(parseListing(output).length).toBeLessThanOrEqual(output.length)
    expect(parseMerge(output.join('\0'))?.tree).toBe(output[0] === id ? id : undefined)
  })
  fc.assert(holds, { seed: SEED, numRuns: 2000 })
})
