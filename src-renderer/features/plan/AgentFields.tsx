import type { ReactNode } from 'react'
import { type AgentName, MAX_CANDIDATES, type PlannedSlice, agentLabel } from '../../../src-main/contract/plan'
import type { PlanEdit } from '../../../src-main/contract/plan-draft'
import type { PlanView } from '../../../src-main/contract/plan-view'

export const agentSetting = (names: AgentName[]): string | string[] => (names.length === 1 ? names.join() : names)

export const agentsOf = (slice: PlannedSlice): string => [...new Set(slice.agents.map(agentLabel))].join(', ') || 'none'

/** The value that every slice has, or null. */
export function common<Value>(slices: readonly PlannedSlice[], read: (slice: PlannedSlice) => Value): Value | null {
  const [first, ...rest] = slices.map(read)
  return first !== undefined && rest.every((value) => value === first) ? first : null
}

interface AgentSelectProps {
  /** The label of what is set now. */
  current: string
  installed: readonly AgentName[]
  /** One name, or all of them for candidates to take in turn. */
  value?: AgentName[]
  onChange: (agents: AgentName[] | undefined) => void
}

export function AgentSelect({ current, installed, value, onChange }: AgentSelectProps): ReactNode {
  const choices = [...installed.map((name) => [name]), ...(installed.length > 1 ? [[...installed]] : [])]
  return (
    <select
      className="input"
      value={value?.join(', ') ?? ''}
      onChange={({ target }) => onChange(choices.find((names) => names.join(', ') === target.value))}
    >
      <option value="">{current}</option>
      {choices
        .filter((names) => names.join(', ') !== current)
        .map((names) => (
          <option key={names.join()} value={names.join(', ')}>
            {names.length > 1 ? `${names.join(', ')}, one for each candidate` : names[0]}
          </option>
        ))}
    </select>
  )
}

export function CandidatesSelect({
  value,
  onChange,
}: {
  value: number | null
  onChange: (count: number) => void
}): ReactNode {
  return (
    <select className="input" value={value ?? ''} onChange={({ target }) => onChange(Number(target.value))}>
      {value === null && <option value="">Mixed</option>}
      {Array.from({ length: MAX_CANDIDATES }, (_, index) => (
        <option key={index} value={index + 1}>
          {index === 0 ? 'One' : `Best of ${index + 1}`}
        </option>
      ))}
    </select>
  )
}

/** The agent and the number of candidates for every slice that does not have its own. */
export function BatchAgents({ view, apply }: { view: PlanView; apply: (edit: PlanEdit) => unknown }): ReactNode {
  const plain = view.plan.slices.filter(({ id }) => !view.settings.some((said) => said.id === id && said.ownAgents))
  if (plain.length === 0) return null
  return (
    <>
      <label className="batch-field">
        <span className="dim">Agent</span>
        <AgentSelect
          current={common(plain, agentsOf) ?? 'Mixed'}
          installed={view.installed}
          onChange={(names) => names && apply({ type: 'set', values: { agent: agentSetting(names) } })}
        />
      </label>
      <label className="batch-field">
        <span className="dim">Candidates</span>
        <CandidatesSelect
          value={common(plain, (slice) => slice.candidates)}
          onChange={(count) => apply({ type: 'set', values: { candidates: count > 1 ? count : null } })}
        />
      </label>
    </>
  )
}
