import type { Page } from '@playwright/test'
import { press, row } from './cockpit'

export async function openDiff(page: Page, slice: string) {
  await row(page, slice).click()
  // The key of the tab in view leads back to the terminal.
  await press(page, 'T')
  await press(page, 'D')
}

/** A line of the file as it is now, in the diff on show. */
export const lineOf = (within: Pick<Page, 'locator'>, text: string) =>
  within.locator('.editor.modified .view-lines:not(.line-delete) > .view-line', { hasText: text })
