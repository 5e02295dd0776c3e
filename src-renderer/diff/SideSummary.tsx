import type { ReactNode } from 'react'
import { type FileSide, type FileSides, MAX_SHOWN_BYTES } from '../../src-main/contract/review'
import { formatBytes, plural } from '../ui/format'

/** Both texts, or null if a side cannot be shown as lines. */
export function textsOf({ before, after }: FileSides): { before: string; after: string } | null {
  const text = (side: FileSide): string | null =>
    side.kind === 'text' ? side.text : side.kind === 'absent' ? '' : null
  const [old, next] = [text(before), text(after)]
  return old === null || next === null ? null : { before: old, after: next }
}

function describe(side: FileSide): string {
  if (side.kind === 'absent') return 'No file'
  if (side.kind === 'submodule') return `Submodule at ${side.commit.slice(0, 10)}`
  const size = side.bytes < 10_000 ? plural(side.bytes, 'byte') : formatBytes(side.bytes)
  return `${{ text: 'Text', image: 'Image', binary: 'Binary file', 'too-large': 'Very large file' }[side.kind]}, ${size}`
}

/** Stands in for the editor where a file has no lines to compare. */
export function SideSummary({ sides }: { sides: FileSides }): ReactNode {
  return (
    <div className="empty">
      <div className="side-summary">
        {(['before', 'after'] as const).map((name) => {
          const side = sides[name]
          return (
            <figure key={name}>
              <span className="heading">{name}</span>
              {side.kind === 'image' && <img src={side.url} alt={`The image ${name} the change`} />}
              <figcaption>{describe(side)}</figcaption>
            </figure>
          )
        })}
      </div>
      {[sides.before.kind, sides.after.kind].includes('too-large') && (
        <p>
          Files over {formatBytes(MAX_SHOWN_BYTES)} are not shown here. <code>sheaf diff</code> prints their changes.
        </p>
      )}
    </div>
  )
}
