import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { shell } from 'electron'
import { refuse } from '../contract/problem'
import type { Env } from '../system/paths'

const EDITORS = ['code', 'cursor', 'zed', 'codium', 'subl', 'idea', 'webstorm']

async function launch(program: string, dir: string, env: Env): Promise<boolean> {
  const child = spawn(program, [dir], { cwd: dir, env, detached: true, stdio: 'ignore' })
  child.unref()
  return once(child, 'spawn').then(
    () => true,
    () => false,
  )
}

/** `SHEAF_EDITOR`, else the first editor with a window that is installed, else the file manager. */
export async function openInEditor(dir: string, env: Env): Promise<void> {
  const hint = 'Set SHEAF_EDITOR to a program that opens a folder, then start Sheaf again.'
  for (const program of env.SHEAF_EDITOR ? [env.SHEAF_EDITOR] : EDITORS) if (await launch(program, dir, env)) return
  if (env.SHEAF_EDITOR) refuse('no-editor', `The editor \`${env.SHEAF_EDITOR}\` could not be started.`, hint)
  if (await shell.openPath(dir)) refuse('no-editor', `No editor was found to open ${dir}.`, hint)
}
