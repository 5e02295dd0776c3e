import { provideRealAgent } from '../../support/agents/real-agent'
import { edit } from '../../support/agents/script'
import { chooseYes } from '../../support/agents/trust-dialog'
import { expect, test } from '../../support/app'
import { approve, batchRepo, expectTypingIn, linesOf, pane, press, row, terminal } from '../../support/cockpit'

test("Claude Code's own interface works in a pane, from its trust dialog to a typed follow-up", async ({
  sandbox,
  launch,
}) => {
  const file = 'packages/a/index.txt'
  const repo = batchRepo(sandbox, ['a'], '', { agent: 'claude' })
  const model = await provideRealAgent(sandbox, 'claude', {
    trust: [],
    script: ({ prompt }) => (prompt.includes('Shout it') ? edit(file, 'NEW', 'NEW!') : edit(file, 'OLD', 'NEW')),
  })
  try {
    const app = await launch({ open: repo })
    const { page } = app
    const screen = terminal(page, 'a')
    await approve(app)
    await expect(row(page, 'a')).toContainText('Needs you')
    await pane(page, 'a').getByRole('button', { name: 'Answer' }).click()
    await expect(screen).toContainText('I trust this')
    await expectTypingIn(page, 'a')
    await chooseYes(
      () => screen.innerText(),
      () => page.keyboard.press('ArrowDown'),
    )
    await page.keyboard.press('Enter')
    await expect(row(page, 'a')).toContainText('Passed')

    await page.reload()
    await expect(screen).toContainText('Done.')
    await app.resize(1100, 720)
    // Its rules span the terminal, so one that fills a row and does not wrap shows that it has the right size.
    const rules = async () => (await linesOf(screen)).filter((line) => /^─+$/.test(line)).map((line) => line.length)
    await expect
      .poll(async () => (await rules()).slice(-2).filter((length) => length > 90 && length < 120))
      .toHaveLength(2)

    await page.keyboard.type('Shout it')
    await expect(screen).toContainText('Shout it')
    await page.keyboard.press('Enter')
    await press(page, 'Y')
    await expect(page.getByRole('listitem', { name: 'Attempt 2' })).toContainText('Passed')
    await press(page, 'K')
    await expect(row(page, 'a')).toContainText('Landed')
    expect(sandbox.git(repo, 'show', `sheaf/change/integration:${file}`)).toBe('NEW!')

    await app.command('Tokens, cost and memory')
    const { input, output, cached } = model.tokens
    await expect(page.getByRole('definition').first()).toHaveText((input + output + cached).toLocaleString('en'))
    await app.quit()
  } finally {
    model.close()
  }
})
