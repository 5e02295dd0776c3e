import { expect, test } from '../../support/app'
import { smallBatch } from '../../support/small-batch'

test('a rehearsal shows which checks can be trusted, and an agent proposes a plan', async ({ sandbox, launch }) => {
  const repo = smallBatch(sandbox, {
    packages: { blind: [], red: [], sound: [] },
    settings: 'slices:\n  sound: { verify: "cmp {dir}/index.js {dir}/same.txt" }\n  red: { verify: exit 1 }\n',
    files: { 'packages/sound/index.js': 'console.log(1)\n', 'packages/sound/same.txt': 'console.log(1)\n' },
    agent: `test "$SHEAF_ROLE" = plan || exit 1
grep -q 'Only the closing' "$SHEAF_PROMPT_FILE" && echo "find: 'close blind'" >"$SHEAF_RESULT_FILE"`,
  })
  const { page } = await launch({ open: repo })
  const row = (id: string) => page.getByRole('listitem').filter({ has: page.getByLabel(`Select ${id}`) })
  await page.getByRole('button', { name: 'Rehearse' }).click()
  await expect(row('red')).toContainText('verify fails')
  await expect(row('sound')).toContainText('pass')
  await expect(row('blind').getByTitle('The checks still passed')).toBeVisible()
  await expect(page.getByRole('list', { name: 'Warnings' })).toContainText('blind')

  await page.getByRole('button', { name: 'Ask an agent' }).click()
  await page.getByRole('button', { name: 'Ask', exact: true }).click()
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('exited with code 1')
  await page.getByLabel('What to adjust').fill('Only the closing line')
  await page.getByRole('button', { name: 'Ask', exact: true }).click()
  await expect(page.getByRole('region', { name: 'Matches' })).toContainText('1 match in 1 file')
  await expect(page.getByText('Not saved')).toBeVisible()
  expect(sandbox.git(repo, 'status', '--porcelain')).toBe('')
  expect(sandbox.git(repo, 'branch', '--list', 'sheaf/*')).toBe('')
})
