import fc from 'fast-check'
import { expect, test } from 'vitest'
import { stackParents } from './stacks'

test('unrelated slices stand alone, and a diamond becomes a line', () => {
  const slice = (id: string, ...needs: string[]) => ({ id, needs, paths: [id] })
  const parents = stackParents([slice('a'), slice('b', 'a'), slice('x'), slice('c', 'a'), slice('d', 'a', 'b', 'c')])
  expect(Object.fromEntries(parents)).toEqual({ a: null, b: 'a', c: 'b', d: 'c', x: null })
})

test('whatever a slice needs, or shares a file with, is below it', () => {
  const some = fc.array(fc.nat(11).map(String), { maxLength: 3 })
  const property = fc.property(fc.array(fc.record({ needs: some, paths: some }), { maxLength: 12 }), (drawn) => {
    const slices = drawn.map((each, at) => ({ ...each, id: String(at) }))
    const parents = stackParents(slices)
    for (const [at, { id, needs, paths }] of slices.entries()) {
      const below = []
      for (let on = parents.get(id); on; on = parents.get(on)) below.push(on)
      const wanted = slices
        .slice(0, at)
        .filter((other) => needs.includes(other.id) || other.paths.some((path) => paths.includes(path)))
      expect(below).toEqual(expect.arrayContaining(wanted.map((other) => other.id)))
    }
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})
