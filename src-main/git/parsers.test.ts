import fc from 'fast-check'
import { expect, test } from 'vitest'
import { writeFiles } from '../../e2e/support/sandbox'
import { testSandbox } from '../../e2e/support/test-sandbox'
import { uncommittedPaths } from './checkout-facts'
import { blobSizes, listFiles } from './listing'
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
  const blobs = await readBlobs(place, ['f'.repeat(40), ...ids])
  expect(ids.map((id) => blobs.get(id))).toEqual(expected)
})
