import { type ReactNode, useEffect, useState } from 'react'
import { type Hunk, type PatternGroup, sampleOf, slicesOf } from '../../../src-main/contract/review'
import { KeyHint } from '../../commands/CommandButton'
import { useCommand } from '../../commands/registry'
import { getKept, setKept } from '../../diff/kept'
import { Rows } from '../../diff/Rows'
import { openAmend } from '../../store/dialogs'
import { sendCommand, useSession } from '../../store/session'
import { Button } from '../../ui/Button'
import { plural } from '../../ui/format'
import { Mark } from '../../ui/Mark'
import { HunkLines } from './HunkLines'

interface ByPatternProps {
  /** Never empty. */
  groups: readonly PatternGroup[]
  onOpen: (hunk: Hunk) => void
}

/** The feed has a row for each hunk on show, so that a group of thousands can be opened. */
interface FeedRow {
  group: PatternGroup
  index: number
}

const sectionOf = (group: PatternGroup): string =>
  group.notRun ? 'No test ran these' : group.sensitivity ? 'Tests and configuration' : 'Code, rarest first'

/** Format 1 kept these marks in the window's own storage. */
function moveMarksIntoRun(): void {
  const ids = Object.entries(getKept<Record<string, number>>('reviewed', {})).flatMap(([id, hunks]) =>
    hunks > 0 ? id : [],
  )
  if (ids.length > 0)
    void sendCommand({ type: 'mark-patterns', ids, reviewed: true }).then((done) => done && setKept('reviewed', null))
}

export function ByPattern({ groups, onOpen }: ByPatternProps): ReactNode {
  const reviewed = useSession(({ run }) => run?.reviewed)
  useEffect(moveMarksIntoRun, [])
  const [wanted, setWanted] = useState<string | null>(null)
  const [expanded, setExpanded] = useState<string[]>([])
  const isReviewed = (group: PatternGroup): boolean => reviewed?.includes(group.id) ?? false
  const at = Math.max(
    0,
    groups.findIndex(({ id }) => id === wanted),
  )
  const selected = groups[at]
  const step = (by: number): void => setWanted(groups[at + by]?.id ?? wanted)
  const expand = ({ id }: PatternGroup): void =>
    setExpanded(expanded.includes(id) ? expanded.filter((other) => other !== id) : [...expanded, id])
  const correct = (group: PatternGroup): void =>
    openAmend({ text: '', rejects: { pattern: group.pattern, sample: sampleOf(group) }, rerun: [] })
  const mark = (group: PatternGroup): void =>
    void sendCommand({ type: 'mark-patterns', ids: [group.id], reviewed: !isReviewed(group) })
  function markAndGoOn(group: PatternGroup): void {
    mark(group)
    if (isReviewed(group)) return
    setWanted([...groups.slice(at + 1), ...groups.slice(0, at)].find((other) => !isReviewed(other))?.id ?? group.id)
  }
  useCommand('review.next', () => step(1))
  useCommand('review.previous', () => step(-1))
  useCommand('review.mark', () => selected && markAndGoOn(selected))
  useCommand('review.expand', () => selected && expand(selected))
  useCommand('review.correct', () => selected && correct(selected))

  const index = groups.flatMap((group, number) => {
    const previous = groups[number - 1]
    return previous && sectionOf(previous) === sectionOf(group) ? [group] : [sectionOf(group), group]
  })
  const feed = groups.flatMap((group): FeedRow[] =>
    (expanded.includes(group.id) ? group.hunks : [null]).map((_, hunk) => ({ group, index: hunk })),
  )
  const hunksIn = (some: readonly PatternGroup[]): number => some.reduce((sum, group) => sum + group.hunks.length, 0)
  const done = groups.filter(isReviewed)

  function heading(group: PatternGroup): ReactNode {
    const count = group.hunks.length
    const open = expanded.includes(group.id)
    return (
      <div className="bar">
        <span className={`pattern-count ${count === 1 ? 'ask' : ''}`}>{count.toLocaleString('en')}×</span>
        <h2 className="clip" title={group.summary}>
          <code>{group.summary}</code>
        </h2>
        {group.notRun && <span className="tag ask">not run</span>}
        {group.sensitivity && <span className="tag ask">{group.sensitivity}</span>}
        <span className="dim grow clip">in {plural(slicesOf(group).length, 'slice')}</span>
        {count > 1 && (
          <Button kind="quiet" aria-expanded={open} onClick={() => expand(group)}>
            {open ? 'Show one' : 'Show all'}
          </Button>
        )}
        <Button kind="quiet" onClick={() => correct(group)}>
          Correct…
        </Button>
        <label className="viewed">
          <input type="checkbox" checked={isReviewed(group)} onChange={() => mark(group)} />
          Reviewed
          <span className={group === selected ? undefined : 'unseen'}>
            <KeyHint id="review.mark" />
          </span>
        </label>
      </div>
    )
  }

  return (
    <>
      <aside className="review-side" aria-label="Progress">
        <div className="review-progress">
          <b>
            {done.length} of {plural(groups.length, 'pattern')} reviewed
          </b>
          <progress value={hunksIn(done)} max={hunksIn(groups)} aria-label="Hunks reviewed" />
          <span className="dim">
            {hunksIn(done).toLocaleString('en')} of {plural(hunksIn(groups), 'hunk')}
          </span>
        </div>
        <Rows
          label="Patterns"
          items={index}
          keyOf={(row) => (typeof row === 'string' ? row : row.id)}
          height={40}
          reveal={selected?.id}
        >
          {(row) =>
            typeof row === 'string' ? (
              <p className="heading">{row}</p>
            ) : (
              <button
                type="button"
                className="list-row"
                title={row.summary}
                aria-current={row === selected}
                onClick={() => setWanted(row.id)}
              >
                <Mark tone={isReviewed(row) ? 'ok' : 'dim'} />
                <span className="pattern-title grow">
                  {row.summary.split(/ (?=→ )/).map((side) => (
                    <code key={side} className="clip">
                      {side}
                    </code>
                  ))}
                </span>
                <span className="dim">{row.hunks.length.toLocaleString('en')}×</span>
                {isReviewed(row) && <span className="spoken">reviewed</span>}
              </button>
            )
          }
        </Rows>
      </aside>
      <Rows
        label="Hunks"
        className="feed"
        items={feed}
        keyOf={(row) => `${row.group.id} ${row.index}`}
        height={160}
        reveal={wanted && `${wanted} 0`}
      >
        {({ group, index: number }) => {
          const hunk = group.hunks[number]
          const last = !expanded.includes(group.id) || number === group.hunks.length - 1
          const edges = `${number === 0 ? 'first' : ''} ${last ? 'last' : ''} ${group === selected ? 'on' : ''}`
          return (
            <article className={`pattern ${edges}`} onClick={() => number === 0 && setWanted(group.id)}>
              {number === 0 && heading(group)}
              {hunk && (
                <>
                  <button type="button" className="hunk-place clip" title="Open this file" onClick={() => onOpen(hunk)}>
                    <b>{hunk.slice}</b>
                    <code>
                      {hunk.file}:{hunk.line}
                    </code>
                  </button>
                  <HunkLines hunk={hunk} summary={group.summary} />
                </>
              )}
            </article>
          )
        }}
      </Rows>
    </>
  )
}
