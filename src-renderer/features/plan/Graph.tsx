import { type ReactNode, useState } from 'react'
import type { PlanView, Stage } from '../../../src-main/contract/plan-view'
import { plural } from '../../ui/format'

const NODE = { width: 140, height: 28 }
const GAP = { row: 14, stage: 48 }
const HEADING = 44
/** Beyond this many, lines are drawn only for the slice under the pointer. */
const MAX_EDGES = 60

const leftOf = (stage: number): number => stage * (NODE.width + GAP.stage)

/** A column for each stage. Slices with a line come first, so that lines stay short in a tall column. */
function layOut(stages: readonly Stage[], linked: ReadonlySet<string>) {
  const places = new Map(
    stages.flatMap(({ slices }, stage) =>
      slices
        .toSorted((a, b) => Number(linked.has(b)) - Number(linked.has(a)))
        .map((id, row) => [id, { x: leftOf(stage), y: HEADING + row * (NODE.height + GAP.row) }] as const),
    ),
  )
  const rows = Math.max(...stages.map(({ slices }) => slices.length))
  return {
    places,
    size: { width: leftOf(stages.length) - GAP.stage, height: HEADING + rows * (NODE.height + GAP.row) },
  }
}

/** The slices in the order in which they can start, with a line from each to those that wait for it. */
export function Graph({ view, onEdit }: { view: PlanView; onEdit: ((id: string) => void) | null }): ReactNode {
  const [focus, setFocus] = useState<string | null>(null)
  const edges = view.plan.slices.flatMap(({ id, after }) => after.map((from) => ({ from, to: id })))
  const { places, size } = layOut(view.stages, new Set(edges.flatMap(({ from, to }) => [from, to])))
  const near = edges.filter(({ from, to }) => from === focus || to === focus)
  const related = new Set(near.flatMap(({ from, to }) => [from, to]))
  const curve = ({ from, to }: { from: string; to: string }): string => {
    const [start, end] = [places.get(from), places.get(to)]
    if (!start || !end) return ''
    const [x, y, endY] = [start.x + NODE.width, start.y + NODE.height / 2, end.y + NODE.height / 2]
    const bend = (fromX: number, fromY: number, toY: number): string =>
      `C${fromX + GAP.stage / 2} ${fromY} ${fromX + GAP.stage / 2} ${toY} ${fromX + GAP.stage} ${toY}`
    if (end.x - x <= GAP.stage) return `M${x} ${y}${bend(x, y, endY)}`
    // A longer line runs between two rows, so that it does not seem to end at a slice on its way.
    const lane = end.y + NODE.height + GAP.row / 2
    const last = Math.max(x + GAP.stage, end.x - GAP.stage)
    return `M${x} ${y}${bend(x, y, lane)}H${last}${bend(last, lane, endY)}`
  }
  return (
    <div className="graph" role="group" aria-label="The order of the slices">
      <div style={size}>
        <svg {...size} aria-hidden>
          {edges.length <= MAX_EDGES && <path d={edges.map(curve).join('')} />}
          <path className="near" d={near.map(curve).join('')} />
        </svg>
        {view.stages.map(({ wave, slices }, at) => (
          <p key={at} style={{ left: leftOf(at) }}>
            <span className="heading">{wave ? `Wave ${wave}` : at === 0 ? 'At once' : 'Then'}</span>
            <span className="dim">{plural(slices.length, 'slice')}</span>
          </p>
        ))}
        {view.plan.slices.map(({ id, after, matches }) => (
          <button
            key={id}
            type="button"
            className={`node ${related.has(id) ? 'near' : ''}`}
            style={{ ...NODE, left: places.get(id)?.x, top: places.get(id)?.y }}
            title={after.length > 0 ? `${id}, after ${after.join(', ')}` : id}
            onPointerEnter={() => setFocus(id)}
            onPointerLeave={() => setFocus(null)}
            onFocus={() => setFocus(id)}
            onClick={() => onEdit?.(id)}
          >
            <span className="clip grow">{id}</span>
            <span className="dim">{matches}</span>
          </button>
        ))}
      </div>
    </div>
  )
}
