import { expect, test } from '../../support/app'
import { approve, batchRepo, expectTypingIn, linesOf, press, row, terminal } from '../../support/cockpit'

const NAMES = Array.from({ length: 30 }, (_, index) => `p${String(index).padStart(2, '0')}`)

const FLOOD = `const { writeSync } = require('node:fs')
const line = Array.from({ length: 15 }, (_, at) => '\\x1b[38;2;' + at * 4 + ';200;' + (255 - at * 4) + 'm#').join('')
for (let sent = 0; ; ) sent += writeSync(1, (line + '\\x1b[0m sent ' + (sent >> 20) + ' MB\\n').repeat(20))`

const AGENT = `[ "$SHEAF_SLICE" = p00 ] && exec node flood.cjs
echo "I am $SHEAF_SLICE"
while read -r line; do echo "got $line"; done`

test('with thirty terminals and one flooding, none is blank, memory levels off and Ctrl+C acts', async ({
  sandbox,
  launch,
}) => {
  const app = await launch({
    open: batchRepo(sandbox, NAMES, AGENT, { workers: 30, repair: [] }, { 'flood.cjs': FLOOD }),
  })
  const { page, electron } = app
  await approve(app)
  await app.command('p00')
  await expect(terminal(page, 'p00')).toContainText('sent')

  for (const slice of NAMES.slice(1)) {
    await press(page, 'ArrowDown')
    await expect(terminal(page, slice)).toContainText(`I am ${slice}`)
    await expect(terminal(page, slice)).not.toContainText('sent')
    if (!slice.endsWith('5')) continue
    await page.keyboard.type('x\n')
    await expect(terminal(page, slice)).toContainText('got x')
  }
  await expect(page.locator('.xterm')).toHaveCount(1)

  await press(page, 'ArrowDown')
  await expectTypingIn(page, 'p00')
  const sent = async () => Number(/sent (\d+) MB/.exec((await linesOf(terminal(page, 'p00'))).join())?.[1] ?? 0)
  const devtools = await page.context().newCDPSession(page)
  async function heldAfter(megabytes: number) {
    await expect.poll(sent).toBeGreaterThan(0)
    await expect.poll(sent).toBeGreaterThanOrEqual((await sent()) + megabytes)
    await devtools.send('HeapProfiler.collectGarbage')
    const inPage = await devtools.send('Runtime.getHeapUsage')
    const inMain = await electron.evaluate(() => {
      process.getBuiltinModule('node:v8').setFlagsFromString('--expose-gc')
      process.getBuiltinModule('node:vm').runInNewContext('gc')()
      return process.memoryUsage()
    })
    return (inPage.usedSize + inPage.backingStorageSize + inMain.heapUsed + inMain.arrayBuffers) / 2 ** 20
  }
  // The first stretch fills the scrollback.
  const full = await heldAfter(4)
  expect((await heldAfter(8)) - full).toBeLessThan(4)

  await page.keyboard.press('Control+c')
  await expect(row(page, 'p00')).toContainText('Failed')
})
