import type { ReactNode } from 'react'
import type { AttemptView, SliceView } from '../../../src-main/contract/run'
import { showNote } from '../../store/problems'
import { sendCommand, useSession } from '../../store/session'
import { Button } from '../../ui/Button'
import { Empty } from '../../ui/Empty'
import { formatDuration, plural } from '../../ui/format'
import { Status } from '../../ui/Mark'
import { Prose } from '../../ui/ProblemCard'
import { Ago } from '../../ui/Time'
import { READ_ONLY } from './availability'
import { CheckList } from './ChecksTab'
import { ROLES, VERDICTS } from './status'

function Attempt({ slice, attempt }: { slice: SliceView; attempt: AttemptView }): ReactNode {
  const readOnly = useSession((session) => session.readOnly !== null)
  const { number, verdict, endedAt, snapshot, checks } = attempt
  const unjudged =
    endedAt === null
      ? ({ tone: 'busy', label: 'Under way' } as const)
      : ({ tone: 'off', label: 'Not checked' } as const)
  const { tone, label } = verdict ? VERDICTS[verdict] : unjudged
  const facts = [
    slice.candidates.length > 1 && `candidate ${attempt.candidate}`,
    attempt.agent,
    endedAt !== null && formatDuration(endedAt - attempt.startedAt),
  ]
  const restore = async (): Promise<void> => {
    const restored = await sendCommand({ type: 'restore', slice: slice.id, attempt: number })
    if (restored) showNote(`Attempt ${number} of ${slice.id} is back. What it replaced is still saved.`)
  }
  return (
    <li className="attempt" aria-label={`Attempt ${number}`}>
      <div className="attempt-head">
        <b>
          {number}. {ROLES[attempt.role]}
        </b>
        <Status tone={tone}>{label}</Status>
        <span className="dim clip grow">
          {facts.filter(Boolean).join(' · ')} · <Ago time={attempt.startedAt} />
        </span>
        {snapshot && <code className="dim">{snapshot.slice(0, 8)}</code>}
        <Button disabledBecause={readOnly ? READ_ONLY : snapshot ? null : 'Nothing was saved yet'} onClick={restore}>
          Restore
        </Button>
      </div>
      {attempt.reason && (
        <p>
          <Prose text={attempt.reason} />
        </p>
      )}
      {checks.length > 0 && (
        <details>
          <summary>{plural(checks.length, 'check')}</summary>
          <CheckList checks={checks} />
        </details>
      )}
    </li>
  )
}

export function HistoryTab({ slice }: { slice: SliceView }): ReactNode {
  if (slice.attempts.length === 0) {
    return <Empty title="No attempts yet">Each attempt is saved here, and can be restored.</Empty>
  }
  return (
    <div className="sheet">
      {slice.commit && (
        <div className="verdict">
          <Status tone="ok">Landed</Status>
          <p className="clip grow">{slice.message.split('\n', 1)[0]}</p>
          <code className="dim">{slice.commit.slice(0, 8)}</code>
        </div>
      )}
      <ol className="attempts">
        {slice.attempts.toReversed().map((attempt) => (
          <Attempt key={attempt.number} slice={slice} attempt={attempt} />
        ))}
      </ol>
    </div>
  )
}
