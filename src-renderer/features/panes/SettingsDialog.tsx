import { type ReactNode, useState } from 'react'
import { AGENT_NAMES, type Plan, agentLabel } from '../../../src-main/contract/plan'
import type { RunView } from '../../../src-main/contract/run'
import { type Step, type StepKind, joinedLine, ofKind } from '../../../src-main/contract/steps'
import { request } from '../../bridge'
import { useAnswer } from '../../diff/use-answer'
import { closeDialog } from '../../store/dialogs'
import { Dialog } from '../../ui/Dialog'

interface Field {
  key: string
  label: string
  now: string
  choices?: readonly string[]
}

const CHOICE_WORDS: Record<string, string> = {
  hold: 'Is held for you',
  land: 'Lands, marked as unverified',
  backfill: 'Gets tests first',
  skip: 'Is skipped',
  review: 'Waits for your commit',
  auto: 'Lands by itself',
  pause: 'Pause',
  wait: 'Wait until it resets',
}

function fieldsOf({ slices: [first], settings, setup, suite }: Plan, run: RunView): Field[] {
  const [agent] = first?.agents ?? []
  const line = (steps: readonly Step[]): string => joinedLine(steps) ?? 'none'
  const ofFirst = (kind: StepKind): string => line(ofKind(first?.steps ?? [], kind))
  return [
    { key: 'verify', label: 'Tests (verify)', now: ofFirst('verify') },
    { key: 'build', label: 'Build', now: ofFirst('build') },
    { key: 'lint', label: 'Lint', now: ofFirst('lint') },
    { key: 'done', label: 'Proof of the change (done)', now: ofFirst('done') },
    { key: 'setup', label: 'Set-up', now: line(setup) },
    { key: 'suite', label: 'Full suite', now: line(suite) },
    { key: 'agent', label: 'Agent', now: agent ? agentLabel(agent) : 'none', choices: AGENT_NAMES },
    { key: 'model', label: 'Model', now: (agent && 'use' in agent && agent.model) || "the agent's own" },
    { key: 'workers', label: 'Agents at once', now: String(settings.workers) },
    {
      key: 'untested',
      label: 'A slice with no tests',
      now: settings.untested,
      choices: ['hold', 'land', 'backfill', 'skip'],
    },
    { key: 'land', label: 'A slice that passes', now: run.land, choices: ['review', 'auto'] },
    { key: 'onLimit', label: "At a provider's limit", now: settings.onLimit, choices: ['pause', 'wait'] },
  ]
}

export function SettingsDialog({ run }: { run: RunView }): ReactNode {
  const { value: view } = useAnswer('', () => request('plan.approved'))
  const [typed, setTyped] = useState<Record<string, string>>({})
  const fields = view ? fieldsOf(view.plan, run) : []
  const settings = fields.flatMap(({ key }): [string, string][] => (typed[key]?.trim() ? [[key, typed[key]]] : []))
  return (
    <Dialog
      title="Change this run's settings"
      className="wide"
      action="Change"
      disabledBecause={settings.length > 0 ? null : 'Nothing has changed'}
      onSubmit={() => request('run.decide', { settings, commands: [] })}
      onClose={closeDialog}
    >
      <p className="dim">
        An empty field stays as it is. In a command, <code>{'{dir}'}</code> is the slice's folder, and{' '}
        <code>false</code> turns it off. Results are checked again by a command that changes.
      </p>
      <div className="field-pair">
        {fields.map(({ key, label, now, choices }) => {
          const own = {
            value: typed[key] ?? '',
            onChange: ({ target }: { target: { value: string } }) => setTyped({ ...typed, [key]: target.value }),
          }
          return (
            <label key={key} className="field">
              <span>{label}</span>
              {choices ? (
                <select className="input" {...own}>
                  <option value="">{CHOICE_WORDS[now] ?? now}</option>
                  {choices.map(
                    (choice) =>
                      choice !== now && (
                        <option key={choice} value={choice}>
                          {CHOICE_WORDS[choice] ?? choice}
                        </option>
                      ),
                  )}
                </select>
              ) : (
                <input className="input mono" placeholder={now} {...own} />
              )}
            </label>
          )
        })}
      </div>
    </Dialog>
  )
}
