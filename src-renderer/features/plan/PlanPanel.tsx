import { type ReactNode, useState } from 'react'
import type { PlanView, Rehearsal } from '../../../src-main/contract/plan-view'
import { useCommand } from '../../commands/registry'
import { Empty } from '../../ui/Empty'
import { Commands } from './Commands'
import { Graph } from './Graph'
import { type SliceRow, SliceTable } from './SliceTable'
import { type SliceEditing, SliceEditor } from './SliceEditor'

const TABS = ['Slices', 'Graph', 'What will run'] as const

interface PlanPanelProps {
  view: PlanView
  rehearsal: Rehearsal | null
  /** Null for a plan that can only be read. */
  editing: SliceEditing | null
  /** Goes at the end of the bar. */
  tools?: ReactNode
  children: ReactNode
}

/** The plan as a table, as a graph, and as the commands that it will run. */
export function PlanPanel({ view, rehearsal, editing, tools, children }: PlanPanelProps): ReactNode {
  const [tab, setTab] = useState<(typeof TABS)[number]>('Slices')
  useCommand('plan.view', () => setTab(TABS[TABS.indexOf(tab) + 1] ?? TABS[0]))
  const rows: SliceRow[] = [
    ...view.plan.slices.map((slice) => ({ id: slice.id, dir: slice.dir, slice })),
    ...view.skipped.map((part) => ({ ...part, slice: null })),
  ]
  const nothing = <Empty title="No slices">Nothing in the repository matches this spec.</Empty>
  return (
    <section className="pane plan-panel" aria-label="The plan">
      <div className="bar plan-bar">
        <div role="group" aria-label="Views">
          {TABS.map((name) => (
            <button key={name} type="button" className="tab" aria-pressed={name === tab} onClick={() => setTab(name)}>
              {name}
            </button>
          ))}
        </div>
        <span className="grow" />
        {tools}
      </div>
      {tab === 'Slices' &&
        (editing ? (
          <SliceEditor view={view} rows={rows} rehearsal={rehearsal} {...editing}>
            {nothing}
          </SliceEditor>
        ) : (
          <SliceTable rows={rows} rehearsal={rehearsal} selection={null} />
        ))}
      {tab === 'Graph' &&
        (view.stages.length > 0 ? <Graph view={view} onEdit={editing && ((id) => editing.edit([id]))} /> : nothing)}
      {tab === 'What will run' && <Commands view={view} />}
      {children}
    </section>
  )
}
