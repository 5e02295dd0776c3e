import type { Reply } from '../contract/ipc'
import { openRepo } from '../git/repository'
import { ownEnv } from '../system/paths'
import { createAnswerer } from './handlers'
import { createSession } from './session'
import type { Settings } from './settings'
import type { AppWindow } from './window'

export interface Backend {
  answer(name: unknown, input: unknown): Promise<Reply<unknown>>
  /** Brings the window to the front, on `folder` if there is one. */
  reveal(folder: string | null): void
}

export async function startBackend(window: AppWindow, settings: Settings, folder: string | null): Promise<Backend> {
  const session = createSession(window.send)
  if (folder) session.showRepo(await openRepo(folder, ownEnv()))
  return { answer: createAnswerer({ session, settings, window }), reveal: () => window.show() }
}
