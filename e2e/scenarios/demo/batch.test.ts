import { expect, test } from 'vitest'
import { sheaf } from '../../support/cli'
import { testSandbox } from '../../support/test-sandbox'

test('the demo runs outside any repository, with a repair and a best-of-3, and says that it is scripted', async () => {
  const sandbox = testSandbox()
  const { code, json, stderr } = await sheaf(sandbox, sandbox.home, ['demo', '--json'], { SHEAF_DEMO_PACE: '0' })
  expect(stderr).toContain('The agent is scripted')
  expect([code, json.state, json.suite]).toEqual([0, 'finished', 'passed'])
  const attemptsOf = (id) =>
    json.slices.find((slice) => slice.id === id).attempts.map(({ role, verdict }) => `${role} ${verdict}`)
  expect(attemptsOf('orders')).toEqual(['implement failed', 'retry passed'])
  expect(attemptsOf('billing').sort()).toEqual(['implement failed', 'implement passed', 'implement passed'])
  const commits = sandbox.git(json.repo, 'rev-list', '--reverse', `main..${json.branch}`).split('\n')
  expect(commits).toHaveLength(8)
  expect(commits[0]).toBe(json.slices.find(({ id }) => id === 'logger').commit)
  expect(sandbox.git(json.repo, 'diff', 'main', json.branch)).not.toMatch(/^\+.*console\.log/m)
})
