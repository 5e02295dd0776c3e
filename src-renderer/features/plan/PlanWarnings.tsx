import type { ReactNode } from 'react'
import type { Warning } from '../../../src-main/contract/plan'
import { Mark } from '../../ui/Mark'
import { Prose } from '../../ui/ProblemCard'

const OF_A_KIND = 2
const NAMED = 5

/** One line for each warning, until a kind repeats so often that the rest can be named by their slices. */
function linesOf(warnings: readonly Warning[]): (Warning & { all?: string })[] {
  return [...new Set(warnings.map(({ code }) => code))].flatMap((code) => {
    const same = warnings.filter((warning) => warning.code === code)
    if (same.length <= OF_A_KIND + 1 || same.some(({ slice }) => slice === undefined)) return same
    const rest = same.slice(OF_A_KIND).map(({ slice }) => slice)
    const named = rest.slice(0, NAMED).join(', ') + (rest.length > NAMED ? '…' : '.')
    return [
      ...same.slice(0, OF_A_KIND),
      { code, message: `Likewise for ${rest.length} more: ${named}`, all: rest.join(', ') },
    ]
  })
}

interface PlanWarningsProps {
  warnings: readonly Warning[]
  /** A button that settles a kind of warning, by its code. */
  remedies?: Record<string, ReactNode>
}

export function PlanWarnings({ warnings, remedies }: PlanWarningsProps): ReactNode {
  if (warnings.length === 0) return null
  return (
    <ul className="plan-warnings" aria-label="Warnings" tabIndex={0}>
      {linesOf(warnings).map(({ code, message, all }, at) => (
        <li key={at} className="caution" title={all}>
          <Mark tone="ask" />
          <span className="grow">
            <Prose text={message} />
          </span>
          {remedies?.[code]}
        </li>
      ))}
    </ul>
  )
}
