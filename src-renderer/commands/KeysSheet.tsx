import { type KeyboardEvent, type ReactNode, useState } from 'react'
import { platform } from '../bridge'
import { closeDialog } from '../store/dialogs'
import { prefer, usePreferences } from '../store/preferences'
import { Button } from '../ui/Button'
import { Modal } from '../ui/Dialog'
import { keyLabel, keyOf } from './keys'
import { boundKey, isReserved, rebind } from './rebind'
import { COMMANDS, COMMAND_IDS, type CommandId } from './table'

const GROUPS = [...new Set(['Pane', 'Slice', 'Run', ...COMMAND_IDS.map((id) => COMMANDS[id].group)])]
const HOW = 'Choose a command to give it another key.'
const LINUX = ' Outside terminals and text, plain Ctrl works too.'

/** The help sheet, which is also where keys are changed. */
export function KeysSheet(): ReactNode {
  const keys = usePreferences((preferences) => preferences.keys)
  const [changing, setChanging] = useState<CommandId | null>(null)
  const [outcome, setOutcome] = useState<string | null>(null)

  function capture(event: KeyboardEvent, id: CommandId): void {
    const key = keyOf(event, platform)
    if (changing !== id || key === null || key.endsWith('Tab')) return
    event.preventDefault()
    if (isReserved(key)) return setOutcome(`${keyLabel(key, platform)} is needed elsewhere. Press another key.`)
    setChanging(null)
    if (key === 'Escape') return setOutcome(null)
    const change = rebind(keys, id, key === 'Backspace' || key === 'Delete' ? null : key)
    prefer({ keys: change.keys })
    const losers = change.takenFrom.map((other) => COMMANDS[other].title).join(', ')
    setOutcome(losers ? `${keyLabel(key, platform)} was taken from: ${losers}.` : null)
  }

  const advice = changing
    ? 'Press the new key. Backspace removes it, and Esc keeps it.'
    : HOW + (platform === 'linux' ? LINUX : '')
  return (
    <Modal label="Keyboard shortcuts" className="keys-sheet" light onClose={closeDialog}>
      <form method="dialog" onSubmit={closeDialog}>
        <h2>Keyboard shortcuts</h2>
        <div className="dialog-body">
          <div className="key-columns">
            {GROUPS.map((group) => (
              <section key={group}>
                <h3 className="heading">{group}</h3>
                {COMMAND_IDS.filter((id) => COMMANDS[id].group === group).map((id) => {
                  const key = boundKey(keys, id)
                  return (
                    <button
                      key={id}
                      type="button"
                      onClick={() => {
                        setChanging(id)
                        setOutcome(null)
                      }}
                      onBlur={() => setChanging(null)}
                      onKeyDown={(event) => capture(event, id)}
                    >
                      <span className="clip grow">{COMMANDS[id].title.replace(/…$/, '')}</span>{' '}
                      <kbd className={changing === id || id in keys ? 'ask' : 'dim'}>
                        {changing === id ? 'Press a key' : key && keyLabel(key, platform)}
                      </kbd>
                    </button>
                  )
                })}
              </section>
            ))}
          </div>
        </div>
        <div className="dialog-actions">
          <p className={`grow ${outcome ? 'ask' : 'dim'}`} role="status">
            {outcome ?? advice}
          </p>
          <Button
            disabledBecause={Object.keys(keys).length > 0 ? null : 'No key was changed'}
            onClick={() => prefer({ keys: {} })}
          >
            Reset all
          </Button>
          <Button type="submit">Close</Button>
        </div>
      </form>
    </Modal>
  )
}
