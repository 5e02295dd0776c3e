import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { MOD, expect, expectAccessible, test } from '../../support/app'
import { sheaf } from '../../support/cli'
import { lineOf } from '../../support/review'
import { writeFiles } from '../../support/sandbox'
import { smallBatch } from '../../support/small-batch'

test('one odd change among thirty alike comes first, and the branch is published, merged and cleaned up', async ({
  sandbox,
  launch,
}) => {
  const repo = smallBatch(sandbox, {
    packages: Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`part${index + 1}`, []])),
    settings: 'workers: 4\n',
    agent: `test $SHEAF_SLICE = part17 && change 's/console.log(\\(.close.*\\), reason)/logger.info(\\1)/'
convert`,
  })
  const remote = join(sandbox.dir, 'remote.git')
  sandbox.git(sandbox.dir, 'clone', '-q', '--bare', repo, remote)
  sandbox.git(repo, 'remote', 'add', 'origin', remote)
  sandbox.git(repo, 'fetch', '-q')
  expect((await sheaf(sandbox, repo, ['run', '--yes'])).code).toBe(0)

  const { groups } = (await sheaf(sandbox, repo, ['review', '--json'])).json
  expect(groups.map(({ count }) => count)).toEqual([1, 59])
  expect(groups[0].hunks).toEqual([{ slice: 'part17', file: 'packages/part17/index.js', line: 35 }])
  expect((await sheaf(sandbox, repo, ['review'])).stdout).toMatch(/60 hunks in 2 patterns[^]*'close part17'\)\n[^]*59×/)

  const { page } = await launch({ open: repo })
  await expect(page.getByRole('listbox', { name: 'Slices' })).toBeVisible()
  await page.keyboard.press(`${MOD}+4`)
  const patterns = page.getByRole('group', { name: 'Hunks' }).getByRole('article')
  await expect(patterns).toHaveText([/^1×.*part17.*logger\.info\('close part17'\)/, /^59×.*in 30 slices/])
  await expect(page.getByText('Suite passed', { exact: true })).toBeVisible()
  await expectAccessible(page)

  await test.step('a group is marked in one step, and a hunk opens its file', async () => {
    await page.keyboard.press('j')
    await page.keyboard.press('v')
    await expect(page.getByText('59 of 60 hunks')).toBeVisible()
    await patterns.first().getByTitle('Open this file').click()
    await expect(lineOf(page, "logger.info('close part17')")).toBeVisible()
    await expectAccessible(page)
  })

  await page.getByRole('button', { name: 'Report', exact: true }).click()
  await expect(page.getByRole('region', { name: 'Report' })).toContainText('30 of 30 slices landed')
  await expectAccessible(page)

  const dialog = page.getByRole('dialog')
  const tip = sandbox.git(repo, 'rev-parse', 'sheaf/structured-logger/integration')
  await test.step('Publish shows what it will push, and pushes only then', async () => {
    await page.getByRole('button', { name: 'Publish' }).click()
    await expect(dialog).toContainText('sheaf/structured-logger/integration → main')
    await expectAccessible(page)
    expect(sandbox.git(remote, 'branch', '--list', 'sheaf/*')).toBe('')
    await dialog.getByRole('button', { name: /^Push/ }).click()
    await dialog.getByRole('button', { name: 'Done' }).click()
    expect(sandbox.git(remote, 'rev-parse', 'sheaf/structured-logger/integration')).toBe(tip)
  })

  await test.step('Merge refuses while an edit is in its way, then goes through', async () => {
    writeFiles(repo, { 'packages/part3/index.js': 'mine\n' })
    await page.getByRole('button', { name: 'Merge' }).click()
    await expect(dialog.getByRole('alert')).toContainText('packages/part3/index.js')
    expect(readFileSync(join(repo, 'packages/part3/index.js'), 'utf8')).toBe('mine\n')
    await dialog.getByRole('button', { name: 'Cancel' }).click()
    sandbox.git(repo, 'checkout', '.')
    await page.getByRole('button', { name: 'Merge' }).click()
    await expect(dialog).toContainText('30 commits, 30 files')
    await dialog.getByLabel('Squash').check()
    await dialog.getByRole('button', { name: 'Merge' }).click()
    await expect(page.getByText('Merged into main', { exact: true })).toBeVisible()
    expect(sandbox.git(repo, 'rev-list', '--count', 'main')).toBe('2')
    expect(sandbox.git(repo, 'diff', tip)).toBe('')
  })

  await page.getByRole('button', { name: 'Clean up' }).click()
  await dialog.getByRole('button', { name: 'Clean up' }).click()
  await expect(page.getByText(/^Freed/)).toBeVisible()
  expect(sandbox.git(repo, 'for-each-ref', 'refs/heads/sheaf', 'refs/sheaf')).toBe('')
})
