import { useVirtualizer } from '@tanstack/react-virtual'
import { type KeyboardEvent, type ReactNode, memo, useEffect, useEffectEvent, useRef } from 'react'
import type { SliceView } from '../../../src-main/contract/run'
import { openDialog } from '../../store/dialogs'
import { focusPane, openPane, selectSlice } from '../../store/navigation'
import { Mark } from '../../ui/Mark'
import { Elapsed } from '../../ui/Time'
import type { Row } from './order'
import { statusOf } from './status'
import { useHeld } from './use-held'

const ROW_HEIGHT = 28
const HEADING_HEIGHT = 34

const rowId = (slice: string): string => `slice-${encodeURIComponent(slice)}`

const SliceRow = memo(function SliceRow(props: { slice: SliceView; selected: boolean; top: number }): ReactNode {
  const { slice, selected, top } = props
  const { tone, label, detail } = statusOf(slice)
  return (
    <div
      id={rowId(slice.id)}
      role="option"
      aria-selected={selected}
      className="row"
      style={{ top }}
      title={[`${slice.id}: ${label}`, slice.attention?.message ?? slice.reason].filter(Boolean).join('\n')}
      onMouseDown={(event) => {
        // The keyboard goes to the pane, not to the list.
        event.preventDefault()
        selectSlice(slice.id)
        focusPane()
      }}
      onDoubleClick={() => openPane(slice.id)}
      onContextMenu={() => openDialog({ kind: 'palette', group: 'Slice' })}
    >
      <Mark tone={tone} />
      <span className="clip row-name">{slice.id}</span> <span className="spoken">{label} </span>
      <small className="clip dim">{detail ?? <Elapsed since={slice.since} />}</small>
    </div>
  )
})

interface Props {
  rows: Row[]
  byId: ReadonlyMap<string, SliceView>
  selected: string | null
  onKeyDown: (event: KeyboardEvent) => void
}

export function SliceList({ rows: current, byId, selected, onKeyDown }: Props): ReactNode {
  const [rows, holding] = useHeld(current)
  const scroller = useRef<HTMLDivElement>(null)
  // oxlint-disable-next-line react/incompatible-library -- This is about React Compiler, which the build does not use.
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => ('heading' in (rows[index] ?? {}) ? HEADING_HEIGHT : ROW_HEIGHT),
    getItemKey: (index) => {
      const row = rows[index]
      return row && 'slice' in row ? rowId(row.slice) : (row?.heading ?? index)
    },
    overscan: 6,
    scrollPaddingStart: HEADING_HEIGHT,
    scrollPaddingEnd: 8,
    paddingEnd: 8,
  })
  const indexOf = (id: string | null): number => rows.findIndex((row) => 'slice' in row && row.slice === id)
  // Only when the selection changes: a slice that lands must not drag the list down with it.
  const reveal = useEffectEvent((id: string | null) => indexOf(id) >= 0 && list.scrollToIndex(indexOf(id)))
  useEffect(() => void reveal(selected), [selected])

  const items = list.getVirtualItems()
  const selectedIndex = indexOf(selected)
  const selectedIsDrawn = selected !== null && items.some(({ index }) => index === selectedIndex)
  if (current.length === 0) return <div className="empty">No slice matches.</div>
  return (
    <div
      ref={scroller}
      className="slice-list"
      role="listbox"
      aria-label="Slices"
      aria-activedescendant={selectedIsDrawn ? rowId(selected) : undefined}
      tabIndex={0}
      onKeyDown={onKeyDown}
      {...holding}
    >
      <div style={{ height: list.getTotalSize() }}>
        {items.map(({ index, key, start }) => {
          const row = rows[index]
          if (row && 'heading' in row) {
            return (
              <div key={key} className="heading" style={{ top: start }} aria-hidden>
                {row.heading} <span>{row.count}</span>
              </div>
            )
          }
          const slice = row && byId.get(row.slice)
          return slice && <SliceRow key={key} slice={slice} selected={slice.id === selected} top={start} />
        })}
      </div>
    </div>
  )
}
