import type { ReactNode } from 'react'
import { flushSync } from 'react-dom'
import type { CandidateView, SliceView } from '../../../src-main/contract/run'
import { KeyHint } from '../../commands/CommandButton'
import { runCommand } from '../../commands/registry'
import type { CommandId } from '../../commands/table'
import { focusPane, selectSlice, useNavigation } from '../../store/navigation'
import { TerminalView } from '../../terminal/TerminalView'
import { Button } from '../../ui/Button'
import { Empty } from '../../ui/Empty'
import { formatBytes, formatDollars, formatTokens, plural } from '../../ui/format'
import { Mark, Status, type Tone } from '../../ui/Mark'
import { CHECK_NAMES, VERDICTS, awaitsPick, statusOf } from './status'
import { agentName } from './agent-name'

export interface PaneProps {
  slice: SliceView
  candidate: CandidateView
}

function toneOf(candidate: CandidateView): Tone {
  if (candidate.attention) return 'ask'
  if (candidate.activity !== 'idle') return candidate.activity === 'queued' ? 'dim' : 'busy'
  return candidate.verdict ? VERDICTS[candidate.verdict].tone : 'dim'
}

export function PaneTitle({ slice, candidate }: PaneProps): ReactNode {
  const { tone, label } = statusOf(slice)
  const show = (number: number): void => {
    useNavigation.setState({ slice: slice.id, candidate: number })
    focusPane()
  }
  return (
    <>
      <b className="clip pane-name" title={slice.dir}>
        {slice.id}
      </b>
      <Status tone={tone}>{label}</Status>
      <span className="grow" />
      {slice.candidates.length > 1 && (
        <span className="candidate-switch" role="group" aria-label="Candidates">
          {slice.candidates.map((each) => (
            <button
              key={each.number}
              type="button"
              className="tab"
              aria-pressed={each === candidate}
              title={`Candidate ${each.number}, ${each.agent}: ${each.verdict ?? each.activity}`}
              onClick={() => show(each.number)}
            >
              <Mark tone={toneOf(each)} />
              {each.number}
            </button>
          ))}
        </span>
      )}
    </>
  )
}

/** The agent, and what it has used. What no agent reported is left out. */
export function costLine({ agent, usage, memoryBytes }: CandidateView): string {
  const dollars = usage && usage.usd !== null && formatDollars(usage.usd)
  const parts = [
    agentName(agent),
    usage && formatTokens(usage),
    dollars,
    memoryBytes && `${formatBytes(memoryBytes)} of memory`,
  ]
  return parts.filter(Boolean).join(' · ')
}

/** The evidence where there is some, else the cost. */
export function PaneFacts({ slice, candidate }: PaneProps): ReactNode {
  const { checks, tests, matchesLeft } = candidate
  const running = checks.find((check) => check.status === 'running')
  if (running) {
    const passed = checks.filter((check) => check.status === 'passed').length
    return (
      <>
        {passed > 0 && <Status tone="ok">{plural(passed, 'check')}</Status>}
        <Status tone="busy">{CHECK_NAMES[running.name].toLowerCase()}</Status>
      </>
    )
  }
  if (candidate.verdict === 'passed' && ['ready', 'landing', 'landed'].includes(slice.state)) {
    const facts = [
      tests === null ? 'checks pass' : plural(tests, 'test'),
      matchesLeft !== null && (matchesLeft === 0 ? 'no match left' : `${plural(matchesLeft, 'match', 'matches')} left`),
    ]
    if (candidate.flags.length > 0)
      return <Status tone="flag">{[facts[0], plural(candidate.flags.length, 'flag')].join(' · ')}</Status>
    return <Status tone="ok">{facts.filter(Boolean).join(' · ')}</Status>
  }
  return <span className="dim clip">{costLine(candidate)}</span>
}

interface Action {
  id: CommandId
  label: string
  main?: boolean
}

function actionsOf(slice: SliceView, tile: boolean): Action[] {
  const diff: Action[] = tile ? [{ id: 'pane.diff', label: 'Diff' }] : []
  if (slice.attention) {
    const answer: Action[] = tile ? [{ id: 'pane.terminal', label: 'Answer' }] : []
    return slice.attention.kind === 'stuck' ? [{ id: 'slice.check', label: 'Check now' }, ...answer] : answer
  }
  if (awaitsPick(slice)) return [{ id: 'pane.compare', label: 'Compare', main: true }]
  const retry: Action = { id: 'slice.retry', label: tile ? 'Retry' : 'Retry with a note', main: true }
  const shell: Action = { id: 'slice.shell', label: 'Shell' }
  switch (slice.state) {
    case 'ready':
      return [...diff, { id: 'slice.commit', label: 'Commit', main: true }]
    case 'needs-you':
      // No retry can mend what was red before the change, or had no test.
      if (slice.verdict === 'already-failing' || slice.verdict === 'unverified') {
        const accept: Action = { id: 'slice.accept', label: 'Accept', main: true }
        return tile ? [...diff, accept] : [{ id: 'slice.drop', label: 'Drop' }, { ...retry, main: false }, accept]
      }
      return tile
        ? [shell, retry]
        : [{ id: 'slice.drop', label: 'Drop' }, { id: 'slice.accept', label: 'Accept' }, retry]
    case 'waiting':
      return [{ id: 'slice.start', label: 'Start early' }]
    case 'dropped':
      return [{ id: 'slice.restore', label: 'Restore' }]
    case 'landed':
      return diff
    default:
      return tile ? [] : [{ id: 'slice.check', label: 'Check now' }]
  }
}

/** The next steps for a slice. Each selects it first, because commands act on the selected one. */
export function PaneActions(props: { slice: SliceView; selected: boolean; tile: boolean }): ReactNode {
  const { slice, selected, tile } = props
  return actionsOf(slice, tile).map(({ id, label, main }) => (
    <Button
      key={id}
      kind={main && selected ? 'main' : 'plain'}
      onClick={() => {
        flushSync(() => selectSlice(slice.id))
        runCommand(id)
        focusPane()
      }}
    >
      {label}
      {selected && (!tile || main) && <KeyHint id={id} />}
    </Button>
  ))
}

export function PaneTerminal({
  slice,
  candidate,
  tile,
  active,
}: PaneProps & { tile: boolean; active: boolean }): ReactNode {
  if (slice.state === 'waiting' && slice.attempts.length === 0) {
    const first = slice.waitingFor
    return (
      <Empty
        title={
          first.length > 0
            ? `Starts after ${first.slice(0, 3).join(', ')}${first.length > 3 ? ' and others' : ''}`
            : 'Waits for its turn'
        }
      >
        {slice.matches === null ? slice.dir : `${plural(slice.matches, 'match', 'matches')} in ${slice.dir}`}
      </Empty>
    )
  }
  // The view follows whichever candidate matters most, but never in the middle of a person's typing.
  const pin = () => useNavigation.setState({ candidate: candidate.number })
  return (
    <TerminalView
      pane={candidate.pane}
      tile={tile}
      active={active}
      onTyping={slice.chosen === null ? pin : undefined}
    />
  )
}

export function Question({ slice: { attention } }: { slice: SliceView }): ReactNode {
  return attention?.kind === 'waiting' && <p className="question">{attention.message}</p>
}
