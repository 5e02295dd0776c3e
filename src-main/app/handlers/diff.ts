import type { diffRequests } from '../../contract/ipc/diff'
import type { Run } from '../../engine/types'
import type { Context, Handlers } from './context'

// These bring the tables of every text encoding, which a launch does not need.
const handEdits = () => import('../../review/hand-edits')
const sides = () => import('../../review/sides')

export function diffHandlers({ session }: Context): Handlers<typeof diffRequests> {
  /** The slots of a run that another process owns are not ours to look into, so its diffs end at the last attempt. */
  const recordedRange: Run['range'] = async (pane) => {
    const candidates = session.stored().view.slices.flatMap((slice) => slice.candidates)
    const { start, snapshot } = candidates.find((candidate) => candidate.pane === pane) ?? {}
    return start ? { from: start, to: snapshot ?? start } : null
  }
  return {
    async 'diff.changes'({ pane }) {
      const { paneChanges } = await handEdits()
      return paneChanges(session.repo(), session.view().readOnly ? { range: recordedRange } : session.run(), pane)
    },
    'diff.sides': async (pair) => (await sides()).readSides(session.repo(), pair),
    async 'diff.save'({ text, ...seen }) {
      await (await handEdits()).saveEdit(session.repo(), session.run(), seen, text)
      session.flush()
    },
    async 'diff.revert'(seen) {
      await (await handEdits()).revertFile(session.repo(), session.run(), seen)
      session.flush()
    },
  }
}
