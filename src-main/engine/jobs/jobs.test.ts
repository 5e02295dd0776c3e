import { describe, expect, test } from 'vitest'
import { planOf, simulate, stepOf } from '../../../e2e/support/simulated-run'
import { testClock } from '../../../e2e/support/test-clock'
import { landedCommits, failedAmong } from '../../core/run/lookup'
import { sliceTarget } from '../../core/run/targets'
import { hiderOf } from '../../core/secrets/hider'
import { createChecks } from '../checks'
import { openLedger } from '../ledger'
import { judgeTip } from './suite'
import { checkTargets } from './verdicts'

const { signal } = new AbortController()
const secrets = hiderOf([{ name: 'TOKEN', value: 'hunter2-hunter2', sure: true }])

/** Three landed slices, and a runner whose steps fail, with these test names, wherever `failing` says. */
function landed(failing, more = {}) {
  const steps = [stepOf('lint', 'style'), stepOf('lint', 'types'), stepOf('verify', 'unit')]
  const plan = { ...planOf([{ steps }, {}, {}]), suite: [stepOf('verify', 'one'), stepOf('verify', 'two')] }
  const state = structuredClone(simulate(plan, {}).settle())
  state.progress.lastSound = null
  for (const slice of state.slices) slice.preparation.baseline = null
  const commits = ['base', ...landedCommits(state).map(({ commit }) => commit)]
  const ran = []
  const runner = {
    run: async ({ commit, targets }) =>
      new Map(
        targets.map(({ key, steps: own }) => [
          key,
          own.map(({ kind, command }) => {
            ran.push(command)
            const failures = failing(command, commits.indexOf(commit))
            const facts = { name: kind, target: key, command, tests: null, summary: command, detail: '', durationMs: 0 }
            return failures ? { ...facts, status: 'failed', failures } : { ...facts, status: 'passed' }
          }),
        ]),
      ),
  }
  const journal = { read: () => state, write() {}, ...more }
  const ledger = openLedger({ journal, secrets, clock: testClock() }, () => {})
  return {
    ran,
    ledger,
    checks: createChecks(runner, async () => true),
    tip: state.progress.tip,
    target: sliceTarget(plan, 's0'),
  }
}

describe('steps', () => {
  test('one that was red at the base does not hide the next', async () => {
    const needs = landed((command, at) => (command === 'style' || (command === 'types' && at > 0)) && [])
    const checks = await checkTargets(needs, { commit: needs.tip, targets: [needs.target], signal }, ['s0'])
    expect(checks.map(({ status }) => status)).toEqual(['warned', 'failed', 'passed'])
  })

  test('a pass on a tree is reused, and a failure is not', async () => {
    for (const fails of [false, true]) {
      const { checks, ran, tip, target } = landed((command) => fails && command === 'unit' && [])
      const request = { commit: tip, tree: 'tree', targets: [target], signal }
      await checks.run(request)
      expect(failedAmong((await checks.run(request)).get('s0'))).toHaveLength(Number(fails))
      expect(ran.filter((command) => command === 'unit')).toHaveLength(fails ? 2 : 1)
    }
  })
})

describe('the suite', () => {
  const judge = (needs) => judgeTip(needs, { at: needs.tip, final: true }, signal)

  test('is bisected for a new failure, beside a step that was always red', async () => {
    const finding = await judge(landed((command, at) => (command === 'one' ? ['old'] : at >= 2 && ['new'])))
    expect(finding).toMatchObject({ result: 'failed', culprit: { slice: 's1' } })
  })

  test('that is red while dependents are still to come is not run at the base', async () => {
    const needs = landed((command) => command === 'one' && ['new'])
    needs.ledger.state().progress.gate.deferred = ['s2']
    expect((await judgeTip(needs, { at: needs.tip, final: false }, signal)).result).toBe(null)
    expect(needs.ran).toEqual(['one', 'two'])
  })

  test('runs only the commands that have not passed on its tree', async () => {
    const needs = landed(() => false)
    const own = {
      ...needs.target,
      steps: [stepOf('build', 'compile'), { ...stepOf('verify', 'one'), ecosystem: 'go' }],
    }
    needs.ledger.state().plan.suite[0].ecosystem = 'go'
    await needs.checks.run({ commit: needs.tip, tree: 'tree', targets: [own], signal })
    for (const tree of ['tree', 'another']) await judgeTip(needs, { at: needs.tip, final: true, tree }, signal)
    expect(needs.ran).toEqual(['compile', 'one', 'two', 'one', 'two'])
  })

  test('is excused only for the tests that failed at the base', async () => {
    expect((await judge(landed((command) => command === 'one' && ['old']))).result).toBe('already-failing')
    expect(
      (await judge(landed((command, at) => command === 'one' && (at > 2 ? ['old', 'new'] : ['old'])))).result,
    ).toBe('failed')
  })
})

describe('the ledger', () => {
  test('hides secrets before they are stored', () => {
    const written = []
    landed(() => false, { write: (_state, event) => written.push(event) }).ledger.notice('It said hunter2-hunter2')
    expect(written).toEqual([{ type: 'notice', message: 'It said [hidden]' }])
  })

  test('halts the run on an event that it could not store, and does not apply it', () => {
    const write = () => {
      throw new Error('database or disk is full')
    }
    const { ledger } = landed(() => false, { write })
    expect(() => ledger.notice('Lost')).toThrow('full')
    expect(ledger.state().progress).toMatchObject({ notices: [], pause: { kind: 'error' } })
  })
})
