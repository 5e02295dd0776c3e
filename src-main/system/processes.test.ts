import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { expect, onTestFinished, test } from 'vitest'
import { isAlive } from '../../e2e/support/agent-session'
import { writeFiles } from '../../e2e/support/sandbox'
import { testSandbox } from '../../e2e/support/test-sandbox'
import { cgroupIsShort } from './memory'
import { parsePs } from './process-table'
import { endProcesses, memoryByMarker } from './processes'

/** Runs a script that prints one process id when it is ready, and gives that id. */
async function start(script, env) {
  const child = spawn('sh', ['-c', script], { env: { PATH: '/usr/bin:/bin', ...env }, detached: true })
  onTestFinished(() => void child.kill('SIGKILL'))
  return Number((await once(child.stdout, 'data'))[0])
}

test('every kind of descendant ends, and nothing with another marker or none', async () => {
  const run = randomUUID()
  const marked = (script, marker = `${run}/1/`) => start(script, { SHEAF_MARKER: marker })
  const idle = 'echo $$; exec sleep 600'
  const doomed = await Promise.all([
    marked('nohup sleep 600 >/dev/null 2>&1 & echo $!'),
    marked(`trap '' TERM HUP; ${idle}`),
    marked(`env -i /bin/sh -c 'echo $$; exec /bin/sleep 600'; true`),
    marked('echo $$; kill -STOP $$'),
  ])
  const spared = await Promise.all([
    marked(idle, `${run}/10/`),
    marked(idle, `${randomUUID()}/1/`),
    start(idle, { OTHER_SHEAF_MARKER: `${run}/1/` }),
  ])
  expect([...(await memoryByMarker(`${run}/`))].sort(([a], [b]) => a.localeCompare(b))).toEqual([
    [`${run}/1/`, expect.toSatisfy((bytes) => bytes > 0)],
    [`${run}/10/`, expect.toSatisfy((bytes) => bytes > 0)],
  ])
  await endProcesses(`${run}/1/`)
  expect(doomed.filter(isAlive)).toEqual([])
  expect(spared.filter(isAlive)).toEqual(spared)
})

test('an empty marker is refused', async () => {
  await expect(endProcesses('')).rejects.toThrow('every run')
})

test("macOS's listing gives markers, parents and memory", () => {
  const table = parsePs(
    [
      '  501     1  2048 S    Mon Mar  2 09:15:01 2026     node server.js HOME=/Users/a SHEAF_MARKER=run/my slice/ TERM=xterm',
      '  502   501     0 Z    Mon Mar  2 09:15:02 2026     (sh)',
      '  503     1   100 S+   Mon Mar  2 09:15:03 2026     grep SHEAF_MARKER',
    ].join('\n'),
  )
  expect([...table.markers]).toEqual([[501, 'run/my slice/']])
  expect(table.rows().map(({ pid }) => pid)).toEqual([501, 503])
  expect(table.memoryBytes(501)).toBe(2 << 20)
})

test.each([
  ['max', 0, false],
  [String(4 * 2 ** 30), 0, true],
  [String(4 * 2 ** 30), 2 ** 30, false],
])('a container with the limit %s, 3.9 GB in use and %i bytes of cache is short: %s', (limit, cache, short) => {
  const { dir } = testSandbox()
  const used = String(Math.round(3.9 * 2 ** 30))
  writeFiles(dir, { 'memory.max': limit, 'memory.current': used, 'memory.stat': `anon 1\nfile ${cache}\n` })
  expect(cgroupIsShort(dir)).toBe(short)
})
