import { type ReactNode, useState } from 'react'
import type { PlanEdit } from '../../../src-main/contract/plan-draft'
import type { PlanView, Rehearsal } from '../../../src-main/contract/plan-view'
import { CommandButton } from '../../commands/CommandButton'
import { useCommand } from '../../commands/registry'
import { type SliceRow, SliceTable } from './SliceTable'

export interface SliceEditing {
  /** Why the plan cannot be edited now. */
  locked: string | null
  apply: (edit: PlanEdit) => Promise<void>
  /** Opens the dialog for these slices. */
  edit: (ids: string[]) => void
}

interface SliceEditorProps extends SliceEditing {
  view: PlanView
  rows: readonly SliceRow[]
  rehearsal: Rehearsal | null
  /** Shown when there are no rows. */
  children: ReactNode
}

/** The table with its selection, and the commands that act on it. */
export function SliceEditor({ view, rows, rehearsal, locked, apply, edit, children }: SliceEditorProps): ReactNode {
  // In the order in which they were ticked, which is the order that `plan.order` gives them.
  const [ticked, setTicked] = useState<string[]>([])
  const [filter, setFilter] = useState('')
  const wanted = filter.trim().toLowerCase()
  const shown = rows.filter(({ id, dir }) => `${id}\n${dir}`.toLowerCase().includes(wanted))
  const byId = new Map(shown.map((row) => [row.id, row]))
  const ids = ticked.filter((id) => byId.has(id))
  const planned = ids.filter((id) => byId.get(id)?.slice)
  const including = ids.length > 0 && planned.length === 0

  function toggle(id: string, range: boolean): void {
    if (ids.includes(id)) return setTicked(ids.filter((other) => other !== id))
    const order = shown.map((row) => row.id)
    const [from, to] = [order.indexOf(range ? (ids.at(-1) ?? id) : id), order.indexOf(id)]
    setTicked([...new Set([...ids, ...order.slice(Math.min(from, to), Math.max(from, to) + 1)])])
  }
  const toggleAll = (): void => setTicked(ids.length > 0 ? [] : shown.map(({ id }) => id))
  async function act(...edits: PlanEdit[]): Promise<void> {
    for (const each of edits) await apply(each)
    setTicked([])
  }

  const any = locked ?? (ids.length > 0 ? null : 'Select a slice first')
  const one = locked ?? (planned.length > 0 ? null : 'Select a slice that is not skipped first')
  const two = locked ?? (planned.length > 1 ? null : 'Select two or more slices first')
  useCommand('plan.select-all', toggleAll)
  useCommand('plan.edit', () => edit(planned), one)
  useCommand('plan.merge', () => act({ type: 'merge', ids: planned }), two)
  useCommand('plan.split', () => act(...planned.map((id) => ({ type: 'split', id }) as const)), one)
  useCommand('plan.order', () => act({ type: 'order', ids: planned }), two)
  useCommand('plan.skip', () => act({ type: 'slices', ids, values: { skip: including ? null : true } }), any)
  useCommand('plan.reset', () => act({ type: 'reset', ids }), any)

  if (rows.length === 0) return children
  return (
    <>
      <div className="bar slice-tools">
        {ids.length === 0 ? (
          <>
            <input
              className="input"
              type="search"
              aria-label="Filter the slices"
              placeholder="Filter"
              value={filter}
              onChange={({ target }) => setFilter(target.value)}
            />
            <span className="dim grow clip">
              {view.plan.slices.length > 1 && 'Select slices to edit, merge, split, order or skip them'}
            </span>
            <CommandButton id="plan.add" />
          </>
        ) : (
          <>
            <b className="grow clip">{ids.length} selected</b>
            <CommandButton id="plan.edit">Edit…</CommandButton>
            <CommandButton id="plan.merge">Merge</CommandButton>
            <CommandButton id="plan.split">Split</CommandButton>
            <CommandButton id="plan.order" title={`One after another: ${planned.join(', then ')}`}>
              In order
            </CommandButton>
            <CommandButton id="plan.skip">{including ? 'Include' : 'Skip'}</CommandButton>
            <CommandButton id="plan.reset" title="Remove what the spec says about them">
              Reset
            </CommandButton>
          </>
        )}
      </div>
      <SliceTable rows={shown} rehearsal={rehearsal} selection={{ ids, toggle, toggleAll, edit: (id) => edit([id]) }} />
    </>
  )
}
