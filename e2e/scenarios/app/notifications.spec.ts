import { expect, test } from '../../support/app'
import { EDIT, approve, batchRepo, expectTypingIn, pane, row, terminal } from '../../support/cockpit'
import { HAS_DAEMON, watchNotifications } from '../../support/notifications'
import { writeFiles } from '../../support/sandbox'

test.skip(!HAS_DAEMON, 'Only Linux has a notification daemon that a test can ask.')

test('the pane in view gives no notification, and a click on another opens its pane', async ({ sandbox, launch }) => {
  const script = `echo listening; until [ -e ${sandbox.dir}/$SHEAF_SLICE ]; do sleep 0.1; done
printf '\\033]9;<b>May I</b> & shall I?\\007'; read -r _; ${EDIT}`
  const notifications = watchNotifications()
  const app = await launch({ open: batchRepo(sandbox, ['seen', 'unseen'], script) })
  const { page } = app
  await approve(app)
  await expect(terminal(page, 'seen')).toContainText('listening')
  await expectTypingIn(page, 'seen')

  writeFiles(sandbox.dir, { seen: '' })
  await expect(row(page, 'seen')).toContainText('<b>May I</b> & shall I?')
  writeFiles(sandbox.dir, { unseen: '' })
  await expect.poll(notifications.onScreen).toBe(1)
  notifications.click()
  await expectTypingIn(page, 'unseen')
  await expect(pane(page, 'seen')).toBeHidden()
  expect(notifications.received()).toMatchObject([
    { title: 'unseen needs you', body: '&lt;b&gt;May I&lt;/b&gt; &amp; shall I?' },
  ])
})
