import { create } from 'zustand'
import type { RunCommand } from '../../src-main/contract/commands'
import type { RunUpdate, SessionView } from '../../src-main/contract/ipc/events'
import { request } from '../bridge'
import { attempt } from './problems'

/** The main process's view. A slice keeps its identity until it changes, so `memo` works on it. */
export const useSession = create<SessionView & { loaded: boolean }>(() => ({
  loaded: false,
  repo: null,
  run: null,
  readOnly: null,
}))

export function applyUpdate({ order, changed, ...rest }: RunUpdate): void {
  const { run } = useSession.getState()
  if (!run) return
  const byId = new Map([...run.slices, ...changed].map((slice) => [slice.id, slice]))
  const same = changed.length === 0 && order.length === run.slices.length
  useSession.setState({ run: { ...rest, slices: same ? run.slices : order.flatMap((id) => byId.get(id) ?? []) } })
}

/** Sends a command to the run. A refusal is shown, and gives false. */
export function sendCommand(command: RunCommand): Promise<boolean> {
  return attempt(request('run.send', command))
}
