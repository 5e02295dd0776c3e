import { ChevronDown, ChevronUp, X } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { useCommand } from '../commands/registry'
import { Button } from '../ui/Button'
import type { Xterm } from './xterm'

const OPTIONS = {
  decorations: {
    matchBorder: '#b98a2b',
    activeMatchBorder: '#e8b654',
    matchOverviewRuler: '#b98a2b',
    activeMatchColorOverviewRuler: '#e8b654',
  },
}

/** Searches from the end, where the news is. */
export function FindBar({ xterm }: { xterm: Xterm }): ReactNode {
  const [open, setOpen] = useState(false)
  const [text, setText] = useState('')
  const [found, setFound] = useState({ resultIndex: -1, resultCount: 0 })
  const input = useRef<HTMLInputElement>(null)
  useCommand('terminal.find', () => {
    setOpen(true)
    input.current?.select()
  })
  useEffect(() => {
    if (!open) return undefined
    input.current?.select()
    const listener = xterm.search.onDidChangeResults(setFound)
    return () => listener.dispose()
  }, [open, xterm])
  if (!open) return null

  const earlier = (wanted = text): boolean => xterm.search.findPrevious(wanted, OPTIONS)
  const later = (): boolean => xterm.search.findNext(text, OPTIONS)
  const close = (): void => {
    xterm.search.clearDecorations()
    xterm.terminal.focus()
    setOpen(false)
  }
  const position = found.resultIndex < 0 ? `${found.resultCount}+` : `${found.resultIndex + 1} of ${found.resultCount}`
  return (
    <search className="find">
      <input
        ref={input}
        className="input"
        aria-label="Find in the terminal"
        placeholder="Find"
        value={text}
        onChange={({ target }) => {
          setText(target.value)
          earlier(target.value)
        }}
        onKeyDown={({ key, shiftKey }) => {
          if (key === 'Escape') close()
          else if (key === 'Enter' && shiftKey) later()
          else if (key === 'Enter') earlier()
        }}
      />
      <output className="dim">{text && (found.resultCount > 0 ? position : 'No match')}</output>
      <Button kind="quiet" className="icon" aria-label="Earlier match" onClick={() => earlier()}>
        <ChevronUp size={15} />
      </Button>
      <Button kind="quiet" className="icon" aria-label="Later match" onClick={later}>
        <ChevronDown size={15} />
      </Button>
      <Button kind="quiet" className="icon" aria-label="Close the search" onClick={close}>
        <X size={15} />
      </Button>
    </search>
  )
}
