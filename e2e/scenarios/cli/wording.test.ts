import { expect, test } from 'vitest'
import { RENAME, threePackages } from '../../support/three-packages'

const skip = { skip: true }

test('a command agent and critic get their placeholders, and an odd name stays text', async () => {
  const dir = 'packages/a $(touch b)'
  const batch = threePackages(
    `printf '%s\\n' {id} "{package}" > {dir}/code.txt`,
    { critic: { command: 'test -d {dir}' }, commit: 'Change {package}', slices: { lib: skip, app: skip, tool: skip } },
    { [`${dir}/package.json`]: JSON.stringify({ name: "it's\x1b[2J" }), [`${dir}/code.txt`]: 'OLD\n' },
  )
  const { code, json } = await batch.sheaf('run', '--yes', '--json')
  expect(code).toBe(0)
  expect(batch.landed(`${dir}/code.txt`)).toBe("a $(touch b)\nit's\x1b[2J")
  expect(batch.sandbox.git(batch.repo, 'log', '-1', '--format=%s', json.branch)).toBe("Change it's")
  expect((await batch.sheaf('clean', '--run', 'rename', '--yes')).stdout).toContain('clean --run rename --unmerged')
})

test('a reason names its own cause, and nothing that was printed before', async () => {
  const batch = threePackages(RENAME, {
    order: 'parallel',
    slices: {
      lib: { agent: { command: 'exit 3' }, verify: 'echo from the baseline' },
      app: { verify: false, done: 'true' },
      tool: { build: 'exit 4' },
    },
  })
  const { json } = await batch.sheaf('run', '--yes', '--json')
  expect(Object.fromEntries(json.slices.map(({ id, reason }) => [id, reason]))).toEqual({
    lib: 'The agent exited with code 3',
    app: 'Nothing was proved: there is no verify command, and done passes at the base too',
    tool: 'Before any change, build failed for tool: Exited with code 4',
  })
})

test('asking for help is not an error', async () => {
  const { code, stdout, stderr } = await threePackages(RENAME).sheaf('help', 'run')
  expect([code, stdout, stderr]).toEqual([0, expect.stringContaining('Usage: sheaf run'), ''])
})
