import type { ReactNode } from 'react'
import { estimateMs, estimateText } from '../../../src-main/contract/estimate'
import type { Plan } from '../../../src-main/contract/plan'
import { plural } from '../../ui/format'

/** `remainingMs` is a run's own estimate, once its first slices have corrected the guess. */
export function PlanSummary({ plan, remainingMs }: { plan: Plan; remainingMs?: number | null }): ReactNode {
  const files = plan.slices.reduce((total, slice) => total + slice.files, 0)
  const estimate = remainingMs ? `${estimateText(remainingMs)} left` : estimateText(estimateMs(plan))
  return (
    <p className="grow clip" role="status">
      <b>{plural(plan.slices.length, 'slice')}</b>
      <span className="dim">
        {' '}
        · {plural(files, 'file')} · from {plan.baseBranch && `${plan.baseBranch} at `}
        <code>{plan.base.slice(0, 8)}</code>
        {plan.slices.length > 0 && remainingMs !== 0 && ` · rough estimate: ${estimate}`}
      </span>
    </p>
  )
}
