import { expect, test } from 'vitest'
import { logText } from '../../../src-main/terminal/log-text'
import { writeFiles } from '../../support/sandbox'
import { HOLD, RENAME, everythingIn, threePackages } from '../../support/three-packages'

const screenOf = async (terminal) => (await logText(Buffer.from(terminal.raw()))).join('\n')

test.each([
  ['Enter', '\r', 2],
  ['Ctrl+C', '\x03', 130],
])('%s at the question runs nothing', async (_name, keys, code) => {
  const batch = threePackages(RENAME)
  const before = everythingIn(batch.sandbox.dir)
  const terminal = batch.onTerminal('run')
  await terminal.waitFor('Run 3 slices? [y/N]')
  terminal.type(keys)
  expect(await terminal.ended).toBe(code)
  expect(everythingIn(batch.sandbox.dir)).toEqual(before)
})

test('the table is redrawn in place, and Ctrl+C saves the work', async () => {
  const batch = threePackages(`${RENAME}; ${HOLD}`)
  const terminal = batch.onTerminal('run')
  await terminal.waitFor('[y/N]')
  terminal.type('y\r')
  await expect.poll(() => batch.isHeld('lib')).toBe(true)
  await expect.poll(() => screenOf(terminal)).toMatch(/lib +● working.*app +○ waiting +after lib/s)
  terminal.type('\x03')
  expect(await terminal.ended).toBe(130)
  expect(await screenOf(terminal)).toMatch(/rename is paused.*working.*goes on when the run is resumed.*sheaf resume/s)
  expect((await batch.sheaf('diff', 'lib')).stdout).toContain('+NEW')

  writeFiles(batch.sandbox.home, { go: '' })
  const resumed = batch.onTerminal('resume')
  expect(await resumed.ended).toBe(0)
  const screen = await screenOf(resumed)
  expect(screen.match(/^lib .*/gm)).toEqual([expect.stringMatching(/✓ landed +passed/)])
  expect(screen).not.toContain('Ctrl+C')
})

test("an agent's escape sequences never reach the terminal", async () => {
  const batch = threePackages(
    String.raw`printf '\033]52;c;eA==\007said\n'; printf 'NEW\033]0;title\007\n' > $SHEAF_DIR/code.txt`,
  )
  await batch.sheaf('run', '--yes')
  for (const [command, shown] of [
    ['logs', 'said'],
    ['diff', '+NEW'],
  ]) {
    const terminal = batch.onTerminal(command, 'lib')
    await terminal.waitFor(shown)
    expect(await terminal.ended).toBe(0)
    expect(terminal.raw()).not.toContain('\x1b]')
  }
})
