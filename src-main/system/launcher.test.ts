import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { isAlive } from '../../e2e/support/processes'
import { testSandbox } from '../../e2e/support/test-sandbox'
import { createLauncher } from './launcher'

function setUp() {
  const { dir, env } = testSandbox()
  const launcher = createLauncher(env)
  const sh = (script: string, more = {}, ...args: string[]) =>
    launcher({ words: ['sh', '-c', script, 'sh', ...args], cwd: dir, env: {}, input: '', ...more })
  return { dir, sh }
}

test('any text arrives as it is: in an argument, in a variable and as input', async () => {
  const { sh } = setUp()
  const piece = fc.oneof(
    fc.constantFrom("'", '"', '\\', '\n', '$(exit 9)', '`', '%s', '\\n', '~', '*', '-n', '\x01\x7f\x81'),
    fc.string({ unit: 'binary', maxLength: 4 }).filter((text) => !text.includes('\0')),
  )
  const texts = fc.array(piece).map((pieces) => pieces.join(''))
  const arrives = async (text: string) => {
    const ended = await sh('printf %s "$1|"; cat; printf %s "$TEXT" >&2', { input: text, env: { TEXT: text } }, text)
    expect([ended.code, ended.stdout.toString(), ended.stderr]).toEqual([0, `${text}|${text}`, text])
  }
  await fc.assert(fc.asyncProperty(texts, arrives), { seed: 3, numRuns: 200 })
})

test('large binary output and the exit code arrive whole, eight at once', async () => {
  const { dir, sh } = setUp()
  await sh('head -c 1500000 /dev/urandom >big')
  const big = readFileSync(join(dir, 'big'))
  const codes = [0, 1, 2, 3, 4, 127, 128, 129]
  const all = await Promise.all(codes.map((code) => sh(`cat big; exit ${code}`)))
  expect(all.map(({ code, stdout }) => [code, stdout.equals(big)])).toEqual(codes.map((code) => [code, true]))
})

test('one command leaves nothing for the next', async () => {
  const { sh } = setUp()
  await sh('echo unread; echo said >&2', { env: { SET: 'once' }, input: 'echo never run\n' })
  expect(await sh('printf %s "$SET"; cat')).toEqual({ code: 0, stdout: Buffer.alloc(0), stderr: '' })
})

test('a signal to the program or to its shell gives no exit code, and the next command runs', async () => {
  const { sh } = setUp()
  expect((await sh('kill -9 $$')).code).toBeNull()
  expect((await sh('kill -9 $PPID')).code).toBeNull()
  expect((await sh('true')).code).toBe(0)
})

test('what cannot be started from a shell is handed back, and not run', async () => {
  const { dir, sh } = setUp()
  const mark = `: >'${dir}/ran'`
  expect(await sh(mark, { cwd: join(dir, 'absent') })).toBeNull()
  expect(await sh(mark, { input: 'a\0b' })).toBeNull()
  expect(existsSync(join(dir, 'ran'))).toBe(false)
})

test('a shell is used again, and ends once it is idle', async () => {
  const { sh } = setUp()
  const shell = async () => Number((await sh('echo $PPID')).stdout)
  const first = await shell()
  expect(await shell()).toBe(first)
  await expect.poll(() => isAlive(first)).toBe(false)
})
