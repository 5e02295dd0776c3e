import type { Page } from '@playwright/test'
import { type App, MOD, expect } from './app'

export const sliceInList = (page: Page, id: string) =>
  page.getByRole('listbox', { name: 'Slices' }).getByRole('option', { name: new RegExp(`^${id}\\b`) })

export async function approve(page: Page) {
  await page.getByRole('button', { name: 'Approve and run' }).click()
  await expect(page.getByRole('listbox', { name: 'Slices' })).toBeVisible()
}

export async function openDiff({ page }: App, id: string) {
  await sliceInList(page, id).click()
  await page.keyboard.press(`${MOD}+T`)
  await page.keyboard.press(`${MOD}+D`)
}

/** A line of the file as it is now, in the diff on show. */
export const lineOf = (within: Pick<Page, 'locator'>, text: string) =>
  within.locator('.editor.modified .view-lines:not(.line-delete) > .view-line', { hasText: text })
