import { type ReactNode, useEffect, useRef, useState } from 'react'
import { request } from '../../bridge'
import { attempt } from '../../store/problems'
import { Dialog } from '../../ui/Dialog'
import { formatTokens } from '../../ui/format'
import { Status } from '../../ui/Mark'

interface AskDialogProps {
  /** Null when nothing has been written yet. */
  text: string | null
  onProposal: (text: string, summary: string) => void
  onClose: () => void
}

export function AskDialog({ text, onProposal, onClose }: AskDialogProps): ReactNode {
  const [words, setWords] = useState('')
  const [asking, setAsking] = useState(false)
  const pending = useRef(false)
  useEffect(
    () => () => {
      if (pending.current) void attempt(request('plan.cancel'))
    },
    [],
  )
  async function ask(): Promise<void> {
    setAsking((pending.current = true))
    try {
      const answer = await request(
        'plan.ask',
        text === null ? { text: words } : { text, adjust: words.trim() || undefined },
      )
      if (answer)
        onProposal(answer.text, answer.usage ? `${answer.summary} (${formatTokens(answer.usage)})` : answer.summary)
    } finally {
      setAsking((pending.current = false))
    }
  }
  const missing = text === null && words.trim() === '' ? 'Describe the change first' : null
  return (
    <Dialog title="Ask an agent to plan" action="Ask" disabledBecause={missing} onSubmit={ask} onClose={onClose}>
      <p className="dim">
        An agent reads the code and proposes a pattern, groundwork and slices. This spends tokens. Its answer appears in
        the editor, where you can undo it, and nothing else runs until you approve.
      </p>
      <label className="field">
        <span>{text === null ? 'The change, in a sentence' : 'What to adjust, if anything'}</span>
        <textarea
          className="input"
          rows={4}
          readOnly={asking}
          placeholder={
            text === null
              ? 'Replace console.log with our structured logger'
              : 'Fewer slices, and leave the scripts alone'
          }
          value={words}
          onChange={({ target }) => setWords(target.value)}
        />
      </label>
      <p role="status">
        {asking && <Status tone="busy">The agent is reading the code. This can take a few minutes.</Status>}
      </p>
    </Dialog>
  )
}
