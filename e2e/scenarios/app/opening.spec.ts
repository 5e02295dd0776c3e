import { join } from 'node:path'
import { expect, test } from '../../support/app'
import { EDIT, batchRepo, press } from '../../support/cockpit'

test('a folder that is no repository gets the words that the command line has', async ({ sandbox, launch }) => {
  const { page, electron } = await launch({ open: sandbox.home })
  await expect(page.getByRole('alert')).toContainText(`${sandbox.home} is not inside a git repository.`)
  await expect(page.getByRole('alert')).toContainText('git init')

  await electron.evaluate(
    ({ dialog }, folder) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [folder] })
    },
    join(batchRepo(sandbox, ['a'], EDIT), 'packages'),
  )
  await press(page, 'O')
  await expect(page.getByRole('button', { name: /^Approve/ })).toBeEnabled()
  await expect(page.getByText('is not inside a git repository')).toBeHidden()
})
