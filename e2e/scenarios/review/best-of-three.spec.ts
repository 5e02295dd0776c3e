import { MOD, expect, expectAccessible, test } from '../../support/app'
import { sheaf } from '../../support/cli'
import { approve, row } from '../../support/cockpit'
import { lineOf } from '../../support/review'
import { smallBatch } from '../../support/small-batch'

test('three candidates are ranked by evidence, compared side by side, and one is picked by a key', async ({
  sandbox,
  launch,
}) => {
  const repo = smallBatch(sandbox, {
    packages: { cart: [] },
    files: { 'packages/cart/long.js': Array.from({ length: 200 }, (_, line) => `step(${line})\n`).join('') },
    agent: `convert
case $SHEAF_CANDIDATE in
  1) change 's/limit0 = 0/limit0 = BROKEN/' ;;
  2) change 's/logger.info/log.info/; s/^export function open/const log = logger.child()\\n&/' ;;
esac
file="$SHEAF_DIR/long.js"
change 's/^step(199)/finish()/'
if test $SHEAF_CANDIDATE = 2; then change 's/^step(0)/one()\\ntwo()\\nthree()\\n&/'; fi`,
  })
  const app = await launch({ open: repo })
  const { page } = app
  await page.getByLabel('Candidates').selectOption('3')
  await expect(page.getByText('3× scripted')).toBeVisible()
  await approve(app)
  await row(page, 'cart').click()
  await page.keyboard.press(`${MOD}+B`)
  const card = (number: number) => page.getByRole('region', { name: `Candidate ${number}` })

  await expect(page.getByRole('region', { name: /^Candidate/ })).toHaveText([
    /^3 · scripted.*Passed · ranked first.*2 files, \+3 −3.*Smallest passing change/,
    /^2 · scripted.*Passed.*Differs from 3 in 2 files/,
    /^1 · scripted.*Failed.*Pick anyway/,
  ])
  await expect(lineOf(card(3), "logger.info('open cart'")).toBeVisible()
  await expect(lineOf(card(2), 'logger.child()')).toBeVisible()
  await expect(lineOf(card(1), 'BROKEN')).toBeVisible()
  await expectAccessible(page)

  await test.step('against candidate 3, the others show only how they differ from it', async () => {
    await page.getByRole('group', { name: 'Compare against' }).getByRole('button', { name: '3' }).click()
    await expect(lineOf(card(1), 'close cart')).toBeHidden()
    await page.keyboard.press('j')
    await expect(card(1)).toContainText('The same as candidate 3')
    await page.getByRole('button', { name: 'the start' }).click()
  })

  await test.step('scrolling one keeps the same line level in all, though one has more lines', async () => {
    await expect(lineOf(card(1), 'finish()')).toBeVisible()
    await lineOf(card(1), 'finish()').click()
    await page.keyboard.press('f')
    await expect(page.getByRole('button', { name: 'Show the whole file' })).toHaveAttribute('aria-pressed', 'true')
    for (let line = 199; line > 150; line--) await page.keyboard.press('ArrowUp')
    const topIn = async (number: number) => (await lineOf(card(number), 'step(155)').boundingBox())?.y
    await expect.poll(async () => new Set(await Promise.all([1, 2, 3].map(topIn))).size).toBe(1)
  })

  await page.keyboard.press('2')
  const slice = async () => (await sheaf(sandbox, repo, ['status', '--json'])).json.slices[0]
  await expect(async () => {
    await page.keyboard.press(`${MOD}+K`)
    expect((await slice()).state).toBe('landed')
  }).toPass({ timeout: 90_000 })
  const show = (ref: string) => sandbox.git(repo, 'show', `sheaf/structured-logger/${ref}:packages/cart/index.js`)
  expect(show('integration')).toContain('logger.child()')
  const saved = sandbox.git(repo, 'for-each-ref', '--format=%(objectname)', 'refs/sheaf').split('\n')
  expect(sandbox.git(repo, 'grep', '-l', 'limit0 = BROKEN', ...saved)).toContain('packages/cart/index.js')
})
