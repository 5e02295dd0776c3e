import type { ReactNode } from 'react'
import type { PlanView } from '../../../src-main/contract/plan-view'
import { Rows } from '../../diff/Rows'
import { plural } from '../../ui/format'

export function Matches({ view: { matches, totalMatches, totalFiles } }: { view: PlanView }): ReactNode {
  if (totalMatches === null) {
    return (
      <p className="matches-hint dim">
        Every package gets a slice. To work only where some text occurs, give the front matter a <code>find</code>{' '}
        pattern.
      </p>
    )
  }
  return (
    <section className={`matches ${totalMatches > 0 ? 'some' : ''}`} aria-label="Matches">
      <div className="bar" role="status">
        <b>{plural(totalMatches, 'match', 'matches')}</b>{' '}
        <span className="dim clip">
          {totalMatches > 0 ? `in ${plural(totalFiles, 'file')}` : 'Only committed files are searched'}
          {matches.length < totalFiles && `, of which the first ${matches.length} are shown`}
        </span>
      </div>
      {totalMatches > 0 && (
        <Rows label="Sample lines" items={matches} keyOf={({ path }) => path} height={62}>
          {({ path, slice, count, samples }) => (
            <div className="matched-file">
              <p>
                <span className="clip grow" title={path}>
                  {path}
                </span>
                {slice === null && <span className="tag dim">skipped</span>}
                <span className="dim">{count}</span>
              </p>
              {samples.map(({ line, text }, at) => (
                <code key={at} className="clip dim" title={text}>
                  <span>{line}</span>
                  {text.trim()}
                </code>
              ))}
            </div>
          )}
        </Rows>
      )}
    </section>
  )
}
