import { Command } from 'cmdk'
import { type ReactNode, useState } from 'react'
import { flushSync } from 'react-dom'
import { platform } from '../bridge'
import { statusOf } from '../features/panes/status'
import { closeDialog } from '../store/dialogs'
import { openPane } from '../store/navigation'
import { usePreferences } from '../store/preferences'
import { useSession } from '../store/session'
import { Modal } from '../ui/Dialog'
import { Status } from '../ui/Mark'
import { keyLabel } from './keys'
import { boundKey } from './rebind'
import { runCommand, useOffers, whyDisabled } from './registry'
import { COMMANDS, COMMAND_IDS } from './table'

const SLICES_SHOWN = 20
const EVERYWHERE = ['File', 'View', 'Help']

interface Entry {
  id: string
  group: string
  title: string
  disabled: boolean
  aside: ReactNode
  run(): void
}

/** Lower is better; null when a word is missing. What can run now comes before what cannot. */
function rank({ title, group, disabled }: Entry, query: string): number | null {
  const [name, wanted] = [title.toLowerCase(), query.trim().toLowerCase()]
  if (!wanted.split(/\s+/).every((word) => `${name} ${group.toLowerCase()}`.includes(word))) return null
  // Before anything is typed, what belongs to the screen in view comes first.
  if (!wanted) return disabled ? 3 : EVERYWHERE.includes(group) ? 2 : group === 'Pane' ? 1 : 0
  if (name.replace(/…$/, '') === wanted.replace(/…$/, '')) return disabled ? 1 : 0
  return (disabled ? 10 : 2) + (name.startsWith(wanted) ? 0 : name.includes(wanted) ? 1 : 2)
}

/** Every command, and every slice by name. With `group`, only that group's commands. */
export function Palette({ group }: { group?: string }): ReactNode {
  const [query, setQuery] = useState('')
  const offers = useOffers()
  const keys = usePreferences((preferences) => preferences.keys)
  const slices = useSession((session) => session.run?.slices)

  const commands = COMMAND_IDS.filter((id) => id !== 'help.palette' && !(group && id === 'slice.actions'))
    .filter((id) => (group ?? COMMANDS[id].group) === COMMANDS[id].group)
    .map((id): Entry => {
      const [reason, key] = [whyDisabled(offers, id), boundKey(keys, id)]
      const aside = reason ?? (key && <kbd>{keyLabel(key, platform)}</kbd>)
      return { id, ...COMMANDS[id], disabled: reason !== null, aside, run: () => runCommand(id) }
    })
  const panes = (query.trim() && !group ? (slices ?? []) : [])
    .filter(({ id }) => id.toLowerCase().includes(query.trim().toLowerCase()))
    .sort((a, b) => a.id.length - b.id.length)
    .slice(0, SLICES_SHOWN)
    .map((slice): Entry => {
      const { tone, label } = statusOf(slice)
      const aside = <Status tone={tone}>{label}</Status>
      return {
        id: `open:${slice.id}`,
        group: 'Go to',
        title: slice.id,
        disabled: false,
        aside,
        run: () => openPane(slice.id),
      }
    })
  const entries = [...commands, ...panes]
    .flatMap((entry) => {
      const score = rank(entry, query)
      return score === null ? [] : { entry, score }
    })
    .sort((a, b) => a.score - b.score)
    .map(({ entry }) => entry)

  const choose = (entry: Entry): void => {
    // First, so that the focus is back where the command expects it.
    flushSync(closeDialog)
    entry.run()
  }
  return (
    <Modal label="Commands" className="palette" light onClose={closeDialog}>
      <Command label="Command palette" shouldFilter={false} loop>
        <Command.Input
          value={query}
          onValueChange={setQuery}
          placeholder={group ? 'What to do with this slice' : 'A command, or a slice'}
        />
        <Command.List label="Commands">
          {entries.map((entry) => (
            <Command.Item
              key={entry.id}
              value={entry.id}
              className={entry.disabled ? 'dim' : ''}
              onSelect={() => choose(entry)}
            >
              {!group && <small className="dim">{entry.group}</small>} <span className="clip grow">{entry.title}</span>{' '}
              <span className="dim">{entry.aside}</span>
            </Command.Item>
          ))}
        </Command.List>
        {entries.length === 0 && <p className="empty">Nothing matches.</p>}
      </Command>
    </Modal>
  )
}
