import { Component, type ReactNode, Suspense } from 'react'
import { type Problem, toProblem } from '../../src-main/contract/problem'
import { Button } from '../ui/Button'
import { Loading } from '../ui/Empty'
import { ProblemCard } from '../ui/ProblemCard'

/** Keeps a screen's loading and its failures inside that screen. */
export class Boundary extends Component<{ children: ReactNode }, { problem: Problem | null }> {
  override state: { problem: Problem | null } = { problem: null }

  static getDerivedStateFromError(error: unknown): { problem: Problem } {
    return { problem: toProblem(error) }
  }

  override render(): ReactNode {
    if (!this.state.problem) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>
    return (
      <div className="empty">
        <ProblemCard problem={this.state.problem}>
          <Button onClick={() => location.reload()}>Reload the window</Button>
        </ProblemCard>
      </div>
    )
  }
}
