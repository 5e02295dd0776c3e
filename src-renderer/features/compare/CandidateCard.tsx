import { FileDiff, SquareTerminal } from 'lucide-react'
import type { ReactNode } from 'react'
import type { CandidateView, SliceView } from '../../../src-main/contract/run'
import { CommandButton } from '../../commands/CommandButton'
import { useCommand } from '../../commands/registry'
import { openPane } from '../../store/navigation'
import { sendCommand } from '../../store/session'
import { Button } from '../../ui/Button'
import { Status } from '../../ui/Mark'
import { Evidence, standingOf } from './Evidence'
import { agentName } from '../panes/agent-name'

const PICKS = ['compare.pick-1', 'compare.pick-2', 'compare.pick-3', 'compare.pick-4', 'compare.pick-5'] as const

interface CandidateCardProps {
  slice: SliceView
  candidate: CandidateView
  /** How it stands against the others, in a few words. */
  remark: string
  children: ReactNode
}

function whyNoPick(slice: SliceView, candidate: CandidateView): string | null {
  if (slice.chosen === candidate.number) return 'This candidate is the one that was picked'
  if (slice.state === 'landed' || slice.state === 'landing') return 'This slice has been committed'
  if (slice.state === 'dropped') return 'Restore this slice first'
  return candidate.activity === 'idle' && candidate.snapshot ? null : 'This candidate has not finished'
}

export function CandidateCard({ slice, candidate, remark, children }: CandidateCardProps): ReactNode {
  const { number, agent, rank, verdict } = candidate
  const pick = PICKS[number - 1] ?? PICKS[0]
  const send = (): unknown => sendCommand({ type: 'pick', slice: slice.id, candidate: number })
  useCommand(pick, send, whyNoPick(slice, candidate))
  const picked = slice.chosen === number
  const leads = picked || (slice.chosen === null && rank === 1)
  const [tone, word] = standingOf(candidate)
  const opener = (tab: 'terminal' | 'diff', icon: ReactNode): ReactNode => {
    const label = `Open the ${tab} of candidate ${number}`
    const open = (): void => openPane(slice.id, tab, number)
    return (
      <Button kind="quiet" className="icon" aria-label={label} title={label} onClick={open}>
        {icon}
      </Button>
    )
  }
  return (
    <section className={`pane candidate ${leads ? 'on' : ''}`} aria-label={`Candidate ${number}`}>
      <div className="bar">
        <b className="clip" title={agent}>
          {number} · {agentName(agent)}
        </b>
        <Status tone={tone}>{rank === 1 ? `${word} · ranked first` : word}</Status>
        <span className="candidate-tools">
          {opener('terminal', <SquareTerminal size={14} />)}
          {opener('diff', <FileDiff size={14} />)}
        </span>
      </div>
      <Evidence candidate={candidate} />
      {children}
      <div className="bar">
        <span className="dim grow clip" title={remark}>
          {remark}
        </span>
        {picked ? (
          <Status tone="ok">Picked</Status>
        ) : (
          <CommandButton id={pick} kind={leads && verdict === 'passed' ? 'main' : 'plain'}>
            {verdict === 'passed' || verdict === null ? 'Pick' : 'Pick anyway'}
          </CommandButton>
        )}
      </div>
    </section>
  )
}
