import { expect, test } from 'vitest'
import { readRun } from '../../../src-main/engine/store'
import { openRepo } from '../../../src-main/git/repository'
import { writeFiles } from '../../support/sandbox'
import { SOURCE, cases, independent, testedBatch } from '../../support/tested-batch'

test('a rename and a new use of the old name each pass alone, and the gate lets only one land', async () => {
  const batch = testedBatch({
    packages: { lib: [], app: ['lib'] },
    files: { 'packages/lib/index.js': `${SOURCE}exports.tax = () => 0\n` },
    spec: { order: 'parallel' },
    agent: `convert; touch $NOTES/began.$SHEAF_SLICE\n${cases({
      lib: 'edit "$src" s/tax/vat/; until [ -e $NOTES/began.app ]; do sleep 0.1; done',
      app: `echo "require('../lib').tax()" >>"$src"; until git show sheaf/rename/integration:packages/lib/index.js | grep -q vat; do sleep 0.2; done`,
    })}`,
  })
  const { code, slices } = await batch.run()
  expect(slices.lib.state).toBe('landed')
  expect(slices.app).toMatchObject({
    state: 'needs-you',
    verdict: 'failed',
    reason: expect.stringMatching(/gate.*tax/),
  })
  expect(batch.changed()).toEqual(['packages/lib/index.js'])
  expect(code).toBe(1)
})

/** Lands a batch, then drops its first commit, which puts all the others in the queue at once. */
async function requeued(ids: string[]) {
  const batch = testedBatch({
    packages: { ...independent(...ids), user: ids },
    files: { 'packages/user/index.js': '' },
    // Only the gate runs the tests of `user`, which has no slice.
    spec: {
      workers: 2,
      commit: '{id}',
      verify: 'sh $NOTES/rule',
      untested: 'land',
      slices: Object.fromEntries(ids.map((id) => [id, { verify: false }])),
    },
  })
  const rule = (script: string) =>
    writeFiles(batch.notes, { rule: `old() { grep -q oldDouble packages/$1/index.js; }\n${script}` })
  rule('true')
  await batch.run()
  const [first, ...queue] = batch.git('log', '--reverse', '--format=%s', `main..${batch.branch}`).split('\n')
  await batch.cli('drop', first)
  return { ...batch, queue, rule }
}

test('one bad slice among 32 in the queue is found within 12 rounds, and the other 31 land', async () => {
  const batch = await requeued(Array.from({ length: 33 }, (_, n) => `p${n}`))
  const repo = await openRepo(batch.repo, batch.sandbox.env)
  const before = readRun(repo, null).view
  expect(before.slices.filter(({ state }) => state === 'landing')).toHaveLength(32)
  const bad = batch.queue[21]
  batch.rule(`old ${bad}`)

  const { states, reasons } = await batch.resume()
  expect(batch.queue.filter((id) => states[id] !== 'landed')).toEqual([bad])
  expect(reasons[bad]).toMatch(/gate.*user/)
  expect(readRun(repo, null).view.gate.rounds - before.gate.rounds).toBeLessThanOrEqual(12)
  expect(batch.git('rev-list', '--count', `main..${batch.branch}`)).toBe('31')
})

test('slices that passed the gate only together are checked again when the last is dropped', async () => {
  const batch = await requeued(['a', 'b', 'c'])
  const [needy, needed] = batch.queue
  batch.rule(`old ${needy} || ! old ${needed}`)
  expect((await batch.resume()).code).toBe(0)
  await batch.cli('drop', needed)
  expect((await batch.resume()).states[needy]).toBe('needs-you')
})

test('when only the suite fails, bisection names the slice, and dropping it leaves a green branch', async () => {
  const batch = testedBatch({
    packages: independent('a', 'b', 'c', 'd', 'e'),
    spec: { verify: 'true', suite: 'test ! -e packages/c/harm' },
    agent: 'convert; [ $SHEAF_SLICE != c ] || touch $SHEAF_DIR/harm',
  })
  const { code, json, reasons } = await batch.run()
  expect([code, json.suite]).toEqual([1, 'failed'])
  expect(Object.keys(reasons).filter((id) => reasons[id]?.includes('suite'))).toEqual(['c'])
  expect((await batch.cli('merge', '--yes', '--json')).json.error.code).toBe('suite-failed')

  await batch.cli('drop', 'c')
  expect(await batch.resume()).toMatchObject({ code: 0, json: { state: 'finished', suite: 'passed' } })
  expect(batch.changed()).toEqual(['a', 'b', 'd', 'e'].map((id) => `packages/${id}/index.js`))
})

test('dropping a landed slice sends its dependents back to work without it', async () => {
  const batch = testedBatch({ packages: { lib: [], app: ['lib'], other: [] }, spec: { verify: 'true' } })
  await batch.run()
  await batch.cli('drop', 'lib')
  expect((await batch.status()).states).toMatchObject({ lib: 'dropped', app: 'waiting' })
  expect((await batch.resume()).states).toEqual({ lib: 'dropped', app: 'landed', other: 'landed' })
  expect(batch.changed()).toEqual(['packages/app/index.js', 'packages/other/index.js'])
  expect(batch.turns('other')).toEqual(['implement'])
})

test('a wave that fails whole pauses the run, and resuming widens it', async () => {
  const batch = testedBatch({
    packages: independent('a', 'b', 'c', 'd'),
    spec: { verify: 'true', waves: [2] },
    agent: 'test -e $NOTES/go; convert',
  })
  const first = await batch.run()
  expect(first).toMatchObject({ code: 1, json: { state: 'paused', pause: { kind: 'wave' } } })
  expect(Object.values(first.states).map(String).sort()).toEqual(['needs-you', 'needs-you', 'waiting', 'waiting'])
  writeFiles(batch.notes, { go: '' })
  expect(
    Object.values((await batch.resume()).states)
      .map(String)
      .sort(),
  ).toEqual(['landed', 'landed', 'needs-you', 'needs-you'])
})

test('the suite runs after each wave, and a new failure stops the next from starting', async () => {
  const batch = testedBatch({
    packages: independent('a', 'b', 'c', 'd'),
    spec: { verify: 'true', waves: [1, 2], suite: 'echo suite >>$NOTES/turns; test ! -e packages/c/harm' },
    agent: 'convert; [ $SHEAF_SLICE != c ] || touch $SHEAF_DIR/harm',
  })
  expect(await batch.run()).toMatchObject({
    code: 1,
    json: { suite: 'failed', pause: { kind: 'suite' } },
    states: { d: 'waiting' },
  })
  expect(batch.note('turns')).toMatch(/^(suite\n)?a implement\n(suite\n)+([bc] implement\n){2}(suite\n)+$/)
})

test('a suite that was red at the base excuses only the same failures', async () => {
  const suite = (id: string) =>
    `echo "not ok 1 - ancient"; test ! -e packages/${id}/harm || echo "not ok 2 - fresh"; exit 1`
  const outcome = async (id: string) => {
    const agent = 'convert; touch $SHEAF_DIR/harm'
    const { code, json } = await testedBatch({
      packages: independent('a'),
      agent,
      spec: { verify: 'true', suite: suite(id) },
    }).run()
    return [code, json.suite]
  }
  expect(await outcome('none')).toEqual([0, 'already-failing'])
  expect(await outcome('a')).toEqual([1, 'failed'])
})
