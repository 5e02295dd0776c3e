import { type ReactNode, useState } from 'react'
import type { AttemptView, Said, SliceView } from '../../../src-main/contract/run'
import { request } from '../../bridge'
import { SentComment } from '../../diff/SentComment'
import { useAnswer } from '../../diff/use-answer'
import { showNote } from '../../store/problems'
import { sendCommand } from '../../store/session'
import { Button } from '../../ui/Button'
import { Empty } from '../../ui/Empty'
import { formatDuration, plural } from '../../ui/format'
import { Status } from '../../ui/Mark'
import { Prose } from '../../ui/ProblemCard'
import { Ago } from '../../ui/Time'
import { CheckList } from './ChecksTab'
import { PatchLines } from './PatchLines'
import { ROLES, VERDICTS, statusOf } from './status'
import { agentName } from './agent-name'

const SPEAKERS = { agent: 'Agent', question: 'Agent asks', person: 'You' }

function Words({ by, text }: Said): ReactNode {
  if (by !== 'sheaf') {
    return (
      <p className="said">
        <b className={by === 'agent' ? 'dim' : 'ask'}>{SPEAKERS[by]}</b> <span>{text}</span>
      </p>
    )
  }
  return (
    <details>
      <summary>Prompt</summary>
      <pre className="prompt">{text}</pre>
    </details>
  )
}

function OwnDiff({ slice, attempt }: { slice: string; attempt: AttemptView }): ReactNode {
  const { value, problem } = useAnswer(attempt.snapshot ?? '', () =>
    request('review.attempt', { slice, attempt: attempt.number }),
  )
  return value ? (
    <PatchLines patch={value} />
  ) : (
    <p className="dim">{problem?.message ?? (value === '' ? 'It changed nothing.' : 'Reading…')}</p>
  )
}

function Attempt({ slice, attempt, said }: { slice: SliceView; attempt: AttemptView; said: Said[] }): ReactNode {
  const { number, verdict, endedAt, snapshot, checks } = attempt
  const [showsDiff, setShowsDiff] = useState(false)
  const unjudged =
    endedAt === null
      ? ({ tone: 'busy', label: 'Under way' } as const)
      : ({ tone: 'off', label: 'Not checked' } as const)
  const { tone, label } = verdict ? VERDICTS[verdict] : unjudged
  const facts = [
    slice.candidates.length > 1 && `candidate ${attempt.candidate}`,
    agentName(attempt.agent),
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
        <Button disabledBecause={snapshot ? null : 'Nothing was saved yet'} onClick={restore}>
          Restore
        </Button>
      </div>
      {said.map((each, at) => (
        <Words key={at} {...each} />
      ))}
      {attempt.reason && (
        <p>
          <Prose text={attempt.reason} />
        </p>
      )}
      {snapshot && (
        <details onToggle={({ currentTarget }) => setShowsDiff(currentTarget.open)}>
          <summary>What this attempt changed</summary>
          {showsDiff && <OwnDiff slice={slice.id} attempt={attempt} />}
        </details>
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

/** The slice's conversation, newest first. */
export function HistoryTab({ slice }: { slice: SliceView }): ReactNode {
  const version = JSON.stringify([
    slice.attention,
    slice.attempts.at(-1),
    slice.candidates.map(({ activity }) => activity),
  ])
  const { value: said = [] } = useAnswer(version, () => request('review.conversation', { slice: slice.id }))
  if (slice.attempts.length === 0 && slice.comments.length === 0) {
    return <Empty title="No attempts yet">Each attempt is saved here with its conversation, and can be restored.</Empty>
  }
  const entries = [
    ...slice.comments.map((comment) => ({
      at: comment.at,
      row: (
        <li key={comment.id}>
          <SentComment slice={slice.id} comment={comment} />
        </li>
      ),
    })),
    ...slice.attempts.map((attempt) => ({
      at: attempt.startedAt,
      row: (
        <Attempt
          key={attempt.number}
          slice={slice}
          attempt={attempt}
          said={said.filter((each) => each.attempt === attempt.number)}
        />
      ),
    })),
  ]
  const { tone, label } = slice.fix ? ({ tone: 'busy', label: 'Landed, and being fixed' } as const) : statusOf(slice)
  return (
    <div className="sheet">
      {slice.commit && (
        <div className="verdict">
          <Status tone={tone}>{label}</Status>
          <p className="clip grow">{slice.message.split('\n', 1)[0]}</p>
          <code className="dim">{slice.commit.slice(0, 8)}</code>
        </div>
      )}
      <ol className="attempts">
        {entries
          .sort((a, b) => a.at - b.at)
          .reverse()
          .map(({ row }) => row)}
      </ol>
    </div>
  )
}
