import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { platform } from '../bridge'
import { keyLabel } from '../commands/keys'
import { runCommand, useKey, useOffers, whyDisabled } from '../commands/registry'
import { COMMANDS, type CommandId } from '../commands/table'
import { Button } from '../ui/Button'

interface IconCommandProps {
  id: CommandId
  icon: LucideIcon
  pressed?: boolean
}

/** A command as an icon, with its name and its key on hover. */
export function IconCommand({ id, icon: Icon, pressed }: IconCommandProps): ReactNode {
  const reason = useOffers((offers) => whyDisabled(offers, id))
  const key = useKey(id)
  const { title } = COMMANDS[id]
  return (
    <Button
      kind={pressed ? 'plain' : 'quiet'}
      className="icon"
      aria-label={title}
      aria-pressed={pressed}
      title={key ? `${title} (${keyLabel(key, platform)})` : title}
      disabledBecause={reason}
      onClick={() => runCommand(id)}
    >
      <Icon size={14} />
    </Button>
  )
}
