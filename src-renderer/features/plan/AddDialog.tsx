import { type ReactNode, useState } from 'react'
import type { PlanEdit } from '../../../src-main/contract/plan-draft'
import type { PlanView } from '../../../src-main/contract/plan-view'
import { Dialog } from '../../ui/Dialog'
import { listIn } from './SliceDialog'

interface AddDialogProps {
  view: PlanView
  apply: (edit: PlanEdit) => Promise<void>
  onClose: () => void
}

export function AddDialog({ view, apply, onClose }: AddDialogProps): ReactNode {
  const [name, setName] = useState('')
  const [typedPaths, setPaths] = useState('')
  const [typedNotes, setNotes] = useState('')
  const id = name.trim()
  const paths = listIn(typedPaths, /\n/)
  const notes = typedNotes.trim() || null
  const known = view.unmatched.find((part) => part.id === id)
  const edit: PlanEdit =
    known && paths.length === 0
      ? { type: 'slices', ids: [id], values: notes ? { notes } : {} }
      : { type: 'add', id, paths, notes }
  const missing = id === '' ? 'Give it a name' : !known && paths.length === 0 ? 'Say which paths it owns' : null
  return (
    <Dialog title="Add a slice" action="Add" disabledBecause={missing} onSubmit={() => apply(edit)} onClose={onClose}>
      <label className="field">
        <span>Name{view.unmatched.length > 0 && ', or a package that has no slice'}</span>
        <input className="input" list="unsliced" value={name} onChange={({ target }) => setName(target.value)} />
        <datalist id="unsliced">
          {view.unmatched.map((part) => (
            <option key={part.id} value={part.id} label={part.dir} />
          ))}
        </datalist>
      </label>
      <label className="field">
        <span>Paths, one on a line. They are taken from the slices that own them now</span>
        <textarea
          className="input mono"
          rows={3}
          placeholder={known ? `${known.dir}/**` : 'packages/api/src/routes/**'}
          value={typedPaths}
          onChange={({ target }) => setPaths(target.value)}
        />
      </label>
      <label className="field">
        <span>Notes for the agent</span>
        <textarea className="input" rows={3} value={typedNotes} onChange={({ target }) => setNotes(target.value)} />
      </label>
    </Dialog>
  )
}
