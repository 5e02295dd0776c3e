import { z } from 'zod'
import type { Problem } from '../problem'
import type { SessionView } from './events'
import { answers } from './request'

const commandId = z.string().max(100)

export const preferences = z.object({
  theme: z.enum(['system', 'dark', 'light']),
  layout: z.enum(['grid', 'single']),
  inlineDiff: z.boolean(),
  notifications: z.boolean(),
  /** Keys that differ from the default, by command. Null leaves the command with no key. */
  keys: z.record(commandId, z.string().max(50).nullable()),
})
export type Preferences = z.infer<typeof preferences>

const menuItem = z.object({
  id: commandId,
  menu: z.string().max(50),
  title: z.string().max(200),
  accelerator: z.string().max(50).nullable(),
  enabled: z.boolean(),
})
export type MenuItem = z.infer<typeof menuItem>

export interface Start {
  session: SessionView
  preferences: Preferences
  /** What went wrong before there was a page to show it. */
  problem: Problem | null
  /** The slice of a notification that was clicked while there was no page. */
  slice: string | null
}

export const windowRequests = {
  'window.start': answers<Start>().to(z.undefined()),
  'window.prefer': answers().to(preferences.partial()),
  'window.menu': answers().to(z.array(menuItem).max(300)),
  /** The slice in view, which gets no notification while the window has the focus. */
  'window.watching': answers().to(z.object({ slice: z.string().max(500).nullable() })),
  'window.copy': answers().to(z.object({ text: z.string().max(10_000_000) })),
  'window.paste': answers().to(z.undefined()),
  'window.openLink': answers().to(z.object({ url: z.url({ protocol: /^https?$/ }).max(8000) })),
}
