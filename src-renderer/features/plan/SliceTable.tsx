import type { ReactNode } from 'react'
import type { PlannedSlice } from '../../../src-main/contract/plan'
import type { Rehearsal } from '../../../src-main/contract/plan-view'
import { lineOf, ofKind } from '../../../src-main/contract/steps'
import { Rows } from '../../diff/Rows'
import { Status, type Tone } from '../../ui/Mark'
import { agentsOf } from './AgentFields'

/** `slice` is null for one that is skipped. */
export interface SliceRow {
  id: string
  dir: string
  slice: PlannedSlice | null
}

export interface Selection {
  ids: readonly string[]
  /** With `range`, also the rows between this one and the one before. */
  toggle(id: string, range: boolean): void
  toggleAll(): void
  edit(id: string): void
}

interface SliceTableProps {
  rows: readonly SliceRow[]
  rehearsal: Rehearsal | null
  /** Null for a plan that can only be read. */
  selection: Selection | null
}

function proofOf(slice: PlannedSlice, rehearsed: Rehearsal['slices'][number] | undefined): [Tone, string, string] {
  const commands = ofKind(slice.steps, 'verify', 'done').map(lineOf).join('\n')
  if (!commands) return ['ask', 'none', 'Nothing would prove this slice']
  if (!rehearsed) return ['dim', 'not run yet', commands]
  const verify = rehearsed.checks.find(({ name }) => name === 'verify')
  if (verify?.tests === 0) return ['ask', 'no tests', verify.summary]
  // `done` is meant to fail at the base.
  const failed = rehearsed.checks.find(({ name, status }) => status === 'failed' && name !== 'done')
  if (failed) return ['bad', `${failed.name} fails`, `${failed.summary}\n\n${failed.detail}`]
  if (rehearsed.noticed === false) return ['ask', 'blind', 'The checks still passed with one of its files broken']
  return ['ok', verify?.tests ? `${verify.tests} pass` : 'pass', verify?.summary ?? commands]
}

function Cells({ slice, rehearsal }: { slice: PlannedSlice; rehearsal: Rehearsal | null }): ReactNode {
  const [tone, word, detail] = proofOf(
    slice,
    rehearsal?.slices.find(({ id }) => id === slice.id),
  )
  const agents = slice.candidates > 1 ? `${slice.candidates}× ${agentsOf(slice)}` : agentsOf(slice)
  return (
    <>
      <span className="number">
        {slice.matches ?? '–'}
        <span className="spoken"> matches</span>
      </span>
      <span className="number">
        {slice.files}
        <span className="spoken"> files</span>
      </span>
      <span className={slice.complexity === 'high' ? 'ask' : 'dim'}>{slice.complexity}</span>
      <span className="clip dim" title={slice.after.join(', ')}>
        {slice.after.join(', ') || '–'}
      </span>
      <span className="cell" title={detail}>
        <Status tone={tone}>{word}</Status>
      </span>
      <span className="clip dim" title={agents}>
        {agents}
      </span>
    </>
  )
}

export function SliceTable({ rows, rehearsal, selection }: SliceTableProps): ReactNode {
  const selected = new Set(selection?.ids)
  return (
    <div className="slice-table">
      <div className="slice-row heads dim">
        {selection ? (
          <input
            type="checkbox"
            ref={(box) => {
              if (box) box.indeterminate = selected.size > 0 && selected.size < rows.length
            }}
            aria-label="Select all or none"
            checked={selected.size > 0 && selected.size === rows.length}
            onChange={selection.toggleAll}
          />
        ) : (
          <span />
        )}
        <span>Slice</span>
        <span className="number">Matches</span>
        <span className="number">Files</span>
        <span>Complexity</span>
        <span>After</span>
        <span>Tests</span>
        <span>Agent</span>
      </div>
      <Rows label="Planned slices" items={rows} keyOf={({ id }) => id} height={32}>
        {({ id, dir, slice }) => (
          <div className={`slice-row ${selected.has(id) ? 'on' : ''}`}>
            {selection ? (
              <input
                type="checkbox"
                aria-label={`Select ${id}`}
                checked={selected.has(id)}
                onChange={({ nativeEvent }) =>
                  selection.toggle(id, nativeEvent instanceof MouseEvent && nativeEvent.shiftKey)
                }
              />
            ) : (
              <span />
            )}
            <span className="cell" title={slice?.paths.join('\n') ?? dir}>
              {selection && slice ? (
                <button
                  type="button"
                  className="clip slice-name"
                  aria-label={`Edit ${id}`}
                  onClick={() => selection.edit(id)}
                >
                  {id}
                </button>
              ) : (
                <span className={`clip ${slice ? 'slice-name' : 'dim'}`}>{id}</span>
              )}
              {!slice && <span className="tag dim">skipped</span>}
              {slice?.serial && <span className="tag dim">serial</span>}
              {slice?.notes && (
                <span className="tag dim" title={slice.notes}>
                  notes
                </span>
              )}
              {slice?.owners?.[0] && (
                <span className="tag dim clip slice-owners" title={`Owned by ${slice.owners.join(', ')}`}>
                  {slice.owners[0]}
                  {slice.owners.length > 1 && ` +${slice.owners.length - 1}`}
                </span>
              )}
              <span className="clip dim slice-dir">{dir}</span>
            </span>
            {slice && <Cells slice={slice} rehearsal={rehearsal} />}
          </div>
        )}
      </Rows>
    </div>
  )
}
