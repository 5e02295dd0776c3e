import type { ReactNode } from 'react'
import type { RunView } from '../../../src-main/contract/run'
import { request } from '../../bridge'
import { CommandButton } from '../../commands/CommandButton'
import { useCommand } from '../../commands/registry'
import { useAnswer } from '../../diff/use-answer'
import { showNote } from '../../store/problems'
import { Empty, Loading } from '../../ui/Empty'
import { ProblemCard } from '../../ui/ProblemCard'
import { Markdown } from './Markdown'

export function Report({ run }: { run: RunView }): ReactNode {
  const slices = run.slices.map(({ state, pullRequest }) => [state, pullRequest])
  const key = JSON.stringify([run.tip, run.state, run.suite, run.mergedInto, run.pullRequest, slices])
  const { value: text, problem } = useAnswer(key, () => request('finish.report'))
  async function copy(): Promise<void> {
    await request('window.copy', { text: text ?? '' })
    showNote('The report is on the clipboard, as markdown.')
  }
  useCommand('review.copy', copy, text === undefined ? 'The report is not ready' : null)
  if (problem) {
    return (
      <Empty title="The report could not be written">
        <ProblemCard problem={problem} />
      </Empty>
    )
  }
  if (text === undefined) return <Loading />
  return (
    <section className="report" aria-label="Report" tabIndex={0}>
      <CommandButton id="review.copy">Copy as markdown</CommandButton>
      <Markdown text={text} />
    </section>
  )
}
