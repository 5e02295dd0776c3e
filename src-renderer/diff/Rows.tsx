import './lists.css'
import { useVirtualizer } from '@tanstack/react-virtual'
import { type ReactNode, useEffect, useRef } from 'react'

interface RowsProps<Item> {
  label: string
  className?: string
  items: readonly Item[]
  keyOf: (item: Item) => string
  /** A first guess; rows are measured once they are drawn. */
  height: number
  /** The key of the row to keep in view. */
  reveal?: string | null
  align?: 'auto' | 'start'
  children: (item: Item) => ReactNode
}

/** A list that draws only the rows in view. */
export function Rows<Item>(props: RowsProps<Item>): ReactNode {
  const { label, className = '', items, keyOf, height, reveal, align = 'auto', children } = props
  const scroller = useRef<HTMLDivElement>(null)
  const keys = items.map(keyOf)
  // oxlint-disable-next-line react/incompatible-library -- nothing here is memoised
  const rows = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: (index) => keys[index] ?? index,
    estimateSize: () => height,
    overscan: 4,
    useFlushSync: false,
  })
  const revealed = useRef<string | null>(null)
  const index = reveal ? keys.indexOf(reveal) : -1
  useEffect(() => {
    if (index < 0 || !reveal || revealed.current === reveal) return
    revealed.current = reveal
    rows.scrollToIndex(index, { align })
  }, [rows, index, reveal, align])
  return (
    <div ref={scroller} className={`rows ${className}`} role="group" aria-label={label} tabIndex={0}>
      <ul style={{ height: rows.getTotalSize() }}>
        {rows.getVirtualItems().map(({ key, index: at, start }) => {
          const item = items[at]
          return (
            <li key={key} ref={rows.measureElement} data-index={at} style={{ top: start }}>
              {item !== undefined && children(item)}
            </li>
          )
        })}
      </ul>
    </div>
  )
}
