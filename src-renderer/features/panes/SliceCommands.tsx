import type { ReactNode } from 'react'
import type { SliceView } from '../../../src-main/contract/run'
import { request } from '../../bridge'
import { useCommand } from '../../commands/registry'
import { openDialog } from '../../store/dialogs'
import { type PaneTab, openPane, useNavigation } from '../../store/navigation'
import { usePreferences } from '../../store/preferences'
import { sendCommand, useSession } from '../../store/session'
import { READ_ONLY, whyNot } from './availability'
import { commit } from './commit'
import { neighbour } from './order'
import { candidateOf } from './status'

/** The commands that act on the selected slice. */
export function SliceCommands({ slice }: { slice: SliceView }): ReactNode {
  const { id } = slice
  const wanted = useNavigation((navigation) => navigation.candidate)
  const locked = useSession((session) => session.readOnly && READ_ONLY)
  const candidate = candidateOf(slice, wanted)
  const cannot = whyNot(slice)
  const alone = slice.candidates.length > 1 ? null : 'This slice has one candidate'

  /** The key of the tab in view leads back to the terminal. */
  const show = (tab: PaneTab) => () => {
    const inView = usePreferences.getState().layout === 'single' && useNavigation.getState().tab === tab
    openPane(id, inView ? 'terminal' : tab, wanted)
  }
  const nextCandidate = () =>
    useNavigation.setState({ candidate: neighbour(slice.candidates, candidate, 1)?.number ?? null })

  useCommand('pane.terminal', show('terminal'))
  useCommand('pane.diff', show('diff'))
  useCommand('pane.compare', () => openPane(id, 'compare'), alone)
  useCommand('pane.checks', show('checks'))
  useCommand('pane.history', show('history'))
  useCommand('pane.candidate', nextCandidate, alone)
  useCommand('slice.actions', () => openDialog({ kind: 'palette', group: 'Slice' }))
  useCommand('slice.commit', () => commit(slice), locked ?? cannot.commit)
  useCommand('slice.message', () => openDialog({ kind: 'message', slice: id }), locked ?? cannot.commit)
  useCommand('slice.retry', () => openDialog({ kind: 'retry', slice: id }), locked ?? cannot.retry)
  useCommand('slice.accept', () => openDialog({ kind: 'accept', slice: id }), locked ?? cannot.accept)
  useCommand('slice.drop', () => openDialog({ kind: 'drop', slice: id }), locked ?? cannot.drop)
  useCommand('slice.check', () => sendCommand({ type: 'check-now', slice: id }), locked ?? cannot.check)
  useCommand('slice.start', () => sendCommand({ type: 'start', slice: id }), locked ?? cannot.start)
  useCommand('slice.best-of-3', () => sendCommand({ type: 'rerun', slice: id, candidates: 3 }), locked ?? cannot.rerun)
  useCommand('slice.restore', () => sendCommand({ type: 'restore', slice: id }), locked ?? cannot.restore)
  useCommand('slice.shell', () => openPane(id, 'shell', wanted), locked ?? cannot.slot)
  useCommand('slice.editor', () => request('slot.edit', { pane: candidate.pane }), locked ?? cannot.slot)
  return null
}
