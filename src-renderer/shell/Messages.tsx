import type { ReactNode } from 'react'
import { showProblem, useMessages } from '../store/problems'
import { Button } from '../ui/Button'
import { ProblemCard } from '../ui/ProblemCard'

export function Messages(): ReactNode {
  const { problem, note } = useMessages()
  return (
    <div className="messages">
      {problem && (
        <ProblemCard problem={problem}>
          <Button onClick={() => showProblem(null)}>Dismiss</Button>
        </ProblemCard>
      )}
      <div role="status">{note && <p className="note">{note}</p>}</div>
    </div>
  )
}
