import type { ReactNode } from 'react'
import type { RunView, SliceView, Usage } from '../../../src-main/contract/run'
import { CommandButton } from '../../commands/CommandButton'
import { closeDialog } from '../../store/dialogs'
import { Button } from '../../ui/Button'
import { Modal } from '../../ui/Dialog'
import { formatBytes, formatCount, formatDollars, totalTokens } from '../../ui/format'

const tokensOf = ({ usage }: SliceView): number => (usage ? totalTokens(usage) : 0)
const memoryOf = (slice: SliceView): number => slice.candidates.reduce((sum, each) => sum + (each.memoryBytes ?? 0), 0)
const dollarsOf = (usage: Usage | null, share = 1): string =>
  usage && usage.usd !== null ? formatDollars(usage.usd / share) : 'unknown'

export function UsageDialog({ run }: { run: RunView }): ReactNode {
  const { usage } = run
  const landed = run.slices.filter((slice) => slice.state === 'landed').length
  const perSlice = usage?.usd === null ? `${formatCount(totalTokens(usage) / landed)} tokens` : dollarsOf(usage, landed)
  const totals = [
    ['Tokens', usage ? totalTokens(usage).toLocaleString('en') : 'unknown'],
    ['Cost', dollarsOf(usage)],
    ['Per landed slice', landed > 0 ? perSlice : 'none landed'],
    ["Agents' memory", run.memoryBytes ? formatBytes(run.memoryBytes) : 'none running'],
  ]
  const slices = run.slices.filter((slice) => slice.attempts.length > 0).sort((a, b) => tokensOf(b) - tokensOf(a))
  return (
    <Modal label="Tokens, cost and memory" className="wide" onClose={closeDialog}>
      <form onSubmit={closeDialog} method="dialog">
        <h2>Tokens, cost and memory</h2>
        <div className="dialog-body" tabIndex={0}>
          <dl className="totals">
            {totals.map(([name, value]) => (
              <div key={name}>
                <dt className="dim">{name}</dt>
                <dd>{value}</dd>
              </div>
            ))}
          </dl>
          {(usage?.usd ?? null) === null && (
            <p className="dim">
              {usage
                ? 'This agent reports no dollars. Give it prices in the spec to see them.'
                : 'No agent of this run has reported what it used.'}
            </p>
          )}
          <table className="figures">
            <thead>
              <tr>
                {['Slice', 'Attempts', 'Input', 'Cached', 'Output', 'Cost', 'Memory'].map((name) => (
                  <th key={name}>{name}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {slices.map((slice) => (
                <tr key={slice.id}>
                  <td>{slice.id}</td>
                  <td>{slice.attempts.length}</td>
                  {(['input', 'cached', 'output'] as const).map((kind) => (
                    <td key={kind}>{slice.usage?.[kind].toLocaleString('en') ?? '–'}</td>
                  ))}
                  <td>{dollarsOf(slice.usage).replace('unknown', '–')}</td>
                  <td>{memoryOf(slice) > 0 ? formatBytes(memoryOf(slice)) : '–'}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
        <div className="dialog-actions">
          <CommandButton id="run.budget" />
          <Button type="submit">Close</Button>
        </div>
      </form>
    </Modal>
  )
}
