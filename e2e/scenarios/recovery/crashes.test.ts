import { spawnSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { PROJECT_ROOT } from '../../support/build'
import { CLI } from '../../support/cli'
import { BRANCH, shellBatch } from '../../support/shell-batch'

/** `npm run test:crashes` asks for 200. */
const CRASHES = Number(process.env.SHEAF_CRASHES ?? 20)

const EVENTS = [
  'gate-passed',
  'branch-moved',
  'turn-ended',
  'committed',
  'checked',
  'turn-started',
  'gate-started',
  'prepared',
  'gate-failed',
  'rebased',
  'slice-started',
  'wave-opened',
  'wave-closed',
  'suite-started',
  'suite-ended',
]

/** Each kind once, and then each from its other side. */
const atEvents = [0, 1].flatMap((round) =>
  EVENTS.map((event, index) => ({
    event,
    nth: 1,
    when: (index + round) % 2 ? 'before' : 'after',
    what: index % 4 < 2 ? 'power-cut' : 'kill',
  })),
)
const atLaterEvents = fc.sample(
  fc.record({
    event: fc.constantFrom(...EVENTS.slice(0, 8)),
    nth: fc.constantFrom(2, 3),
    when: fc.constantFrom('before', 'after'),
    what: fc.constantFrom('kill', 'power-cut'),
  }),
  { seed: 7, numRuns: CRASHES, unbiased: true },
)
const atRandom = fc.sample(
  fc.record({ spawn: fc.integer({ min: 1, max: 230 }), delay: fc.nat(12), what: fc.constantFrom('kill', 'power-cut') }),
  { seed: 7, numRuns: CRASHES, unbiased: true },
)
const exact = [...atEvents, ...atLaterEvents].slice(0, Math.max(EVENTS.length, Math.ceil(CRASHES * 0.4)))
const mishaps = [
  { event: 'prepared', nth: 2, when: 'after', what: 'disk-full' },
  ...exact,
  ...atRandom.slice(0, CRASHES - exact.length),
].map((mishap) => JSON.stringify(mishap))

/** A library that goes first, a repair, a best-of-2, and a slice that only fails at the gate. */
const story = () =>
  shellBatch({
    packages: { lib: [], mends: ['lib'], pair: ['lib'], clashes: [] },
    agent: `
      echo "$SHEAF_SLICE $SHEAF_CANDIDATE $SHEAF_ATTEMPT" >>"$MARKS/turns"
      put() { echo "$2" >"$MARKS/$$"; mv "$MARKS/$$" "$SHEAF_DIR/$1"; }
      case "$SHEAF_SLICE $SHEAF_CANDIDATE $SHEAF_ATTEMPT" in
        "mends 1 1" | "pair 1 1") put value.txt BAD;;
        "clashes 1 1") put value.txt CLASH;;
        *) put value.txt "NEW $SHEAF_SLICE $SHEAF_CANDIDATE $SHEAF_ATTEMPT";;
      esac`,
    spec: {
      waves: [2],
      verify:
        '! grep -s BAD {dir}/value.txt && { [ {dir} != packages/user ] || ! grep CLASH packages/clashes/value.txt; }',
      setup: 'mkdir -p node_modules',
      suite: '! grep -r BAD packages',
      slices: { pair: { candidates: 2 } },
    },
    files: {
      'packages/user/package.json': '{"name":"user","dependencies":{"clashes":"*"}}',
    },
  })

function runInto(batch: ReturnType<typeof shellBatch>, mishap: string) {
  const args = ['--import', join(PROJECT_ROOT, 'e2e/support/mishap.mjs'), CLI, 'run', batch.specFile, '--yes']
  spawnSync(process.execPath, args, { cwd: batch.root, env: { ...batch.sandbox.env, MISHAP: mishap }, stdio: 'ignore' })
  expect(existsSync(join(batch.marks, 'struck'))).toBe(true)
}

test.each(mishaps)('after %s, resuming ends with the tree of an undisturbed run', async (mishap) => {
  const batch = story()
  const before = batch.checkout()
  runInto(batch, mishap)

  const status = (await batch.sheaf('status', '--json')).json
  const turnsBefore = batch.mark('turns').length
  const shownLanded = (status.slices ?? []).filter(({ state }: { state: string }) => state === 'landed')
  for (const { commit } of shownLanded) batch.git('merge-base', '--is-ancestor', commit, BRANCH)

  const resumed = await (status.error?.code === 'no-run' ? batch.run() : batch.sheaf('resume', '--json'))
  expect(resumed.json).toMatchObject({ state: 'finished', suite: 'passed' })
  expect(batch.git('grep', '-h', '', BRANCH, '--', '*.txt')).toBe(
    'NEW clashes 1 2\nNEW lib 1 1\nNEW mends 1 2\nNEW pair 2 1',
  )
  expect(batch.git('diff', '--name-only', 'main', BRANCH).split('\n')).toHaveLength(4)
  expect(batch.git('rev-list', '--count', `main..${BRANCH}`)).toBe('4')
  expect(resumed.json.slices.map(({ attempts }: { attempts: [] }) => attempts.length).sort()).toEqual([1, 2, 2, 2])

  const repeated = batch.mark('turns').slice(turnsBefore).split('\n')
  for (const { id, attempts } of status.slices ?? []) {
    attempts.forEach(({ verdict }: { verdict: string | null }, index: number) => {
      if (verdict) expect(repeated).not.toContain(id === 'pair' ? `pair ${index + 1} 1` : `${id} 1 ${index + 1}`)
    })
  }
  expect(batch.git('worktree', 'list').split('\n')).toHaveLength(1)
  expect(batch.checkout()).toBe(before)
  batch.git('fsck', '--no-dangling')
})

const SCRIPT = 'perl -pi -e s/OLD/NEW/ {files}'

test.each([
  ['swept', 'before', { codemod: SCRIPT }],
  ['baseline-taken', 'after', {}],
  ['deferred', 'before', {}],
  ['joint-started', 'after', {}],
  ['said', 'after', {}],
])('slices that are green only together land once each, after a kill at %s (%s)', async (event, when, spec) => {
  const batch = shellBatch({
    packages: { lib: [], user: ['lib'] },
    files: { 'packages/lib/package.json': '{"name":"lib","devDependencies":{"user":"*"}}' },
    spec: { agent: { command: SCRIPT }, verify: '[ $(cut -c1-3 packages/*/value.txt | uniq | wc -l) = 1 ]', ...spec },
  })
  runInto(batch, JSON.stringify({ event, nth: 1, when, what: 'power-cut' }))
  expect((await batch.sheaf('resume', '--json')).json).toMatchObject({ state: 'finished' })
  expect(batch.git('grep', '-h', '', BRANCH, '--', '*.txt')).toBe('NEW lib\nNEW user')
  expect(batch.git('rev-list', '--count', `main..${BRANCH}`)).toBe('2')
})
