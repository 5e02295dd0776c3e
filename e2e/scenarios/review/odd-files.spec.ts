import { expect, expectAccessible, test } from '../../support/app'
import { approve } from '../../support/cockpit'
import { lineOf, openDiff } from '../../support/review'
import { writeFiles } from '../../support/sandbox'
import { smallBatch } from '../../support/small-batch'

const utf16 = (text: string) => Buffer.from(`\ufeff${text}`, 'utf16le')
const PIXEL = Buffer.from('R0lGODlhAQABAIAAAP8AAAAAACH5BAAAAAAALAAAAAABAAEAAAICRAEAOw==', 'base64')
const MARKUP = '<img src=x onerror=alert(1)> é.txt'

test('renames, deletions, modes, binaries, encodings and very large files all show sensibly', async ({
  sandbox,
  launch,
}) => {
  const before = {
    'old-name.txt': 'The same words\n',
    'gone.txt': 'Farewell\n',
    'run.sh': 'exit 0\n',
    'data.bin': Buffer.from([0, 1, 2]),
    'wide.txt': utf16('größer\n'),
    'latin.txt': Buffer.from('café\n', 'latin1'),
    'endings.txt': 'one\ntwo\n',
  }
  writeFiles(sandbox.home, {
    'new/data.bin': Buffer.from([0, 1, 2, 3]),
    'new/wide.txt': utf16('kleiner ü\n'),
    'new/latin.txt': Buffer.from('café crème\n', 'latin1'),
    'new/endings.txt': 'one\r\ntwo\r\n',
    'new/dot.gif': PIXEL,
    'new/huge.txt': 'a line\n'.repeat(500_000),
    'new/empty.txt': '',
    [`new/${MARKUP}`]: '<script>alert(1)</script>\n',
  })
  const repo = smallBatch(sandbox, {
    packages: { odd: [] },
    files: Object.fromEntries(Object.entries(before).map(([name, content]) => [`packages/odd/${name}`, content])),
    agent: `convert; cd "$SHEAF_DIR"; cp "$HOME"/new/* .
mv old-name.txt new-name.txt; rm gone.txt; chmod +x run.sh; ln -s index.js link.js`,
  })
  const app = await launch({ open: repo })
  const { page } = app
  await approve(app)
  await openDiff(page, 'odd')
  const files = page.getByRole('group', { name: 'Changed files' })
  await expect(page.getByText('13 files', { exact: true })).toBeVisible()
  const show = async (name: string) => {
    await files.getByTitle(`packages/odd/${name}`).click()
    return page.getByRole('region', { name: `packages/odd/${name}` })
  }

  await expect(await show('new-name.txt')).toContainText('Renamed from packages/odd/old-name.txt')
  await expect(await show('run.sh')).toContainText('Was a plain file, now an executable')
  await expect(await show('link.js')).toContainText('Added as a symbolic link')
  await expect(await show('endings.txt')).toContainText('Line endings LF → CRLF')
  await expect(await show('empty.txt')).toContainText('This file is empty')
  await expect(await show('data.bin')).toContainText(/Binary file, 3 bytes.*Binary file, 4 bytes/)
  await expect(await show('huge.txt')).toContainText('Very large file, 3 MB')
  await expect((await show('dot.gif')).getByRole('img')).toHaveJSProperty('naturalWidth', 1)
  await expectAccessible(page)
  await expect(lineOf(await show('latin.txt'), 'café crème')).toBeVisible()
  await expect(lineOf(await show(MARKUP), '<script>alert(1)</script>')).toBeVisible()
  const wide = await show('wide.txt')
  await expect(lineOf(wide, 'kleiner ü')).toBeVisible()
  await expect(wide).toContainText('UTF-16LE')

  await expect(await show('gone.txt')).toContainText(/Deleted.*Farewell/)
  await page.getByRole('button', { name: 'Revert this file' }).click()
  await expect(page.getByText('12 files', { exact: true })).toBeVisible()
  await (await show('run.sh')).getByRole('button', { name: 'Revert this file' }).click()
  await expect(page.getByText('11 files', { exact: true })).toBeVisible()
})
