import type { ReactNode } from 'react'
import type { Problem } from '../../src-main/contract/problem'
import { Mark } from './Mark'

/** Text in which `backticks` mark commands and names, as in the CLI's messages. */
export function Prose({ text }: { text: string }): ReactNode {
  return text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))
}

/** The same words that the CLI prints. Children are buttons for the next step. */
export function ProblemCard({ problem, children }: { problem: Problem; children?: ReactNode }): ReactNode {
  return (
    <div className="problem" role="alert">
      <Mark tone="bad" />
      <div className="grow">
        <p>
          <Prose text={problem.message} />
        </p>
        <p className="dim">
          <Prose text={problem.hint} />
        </p>
      </div>
      {children}
    </div>
  )
}
