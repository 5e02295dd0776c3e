import { ChevronDown, ChevronRight, MessageSquare } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { FileChange } from '../../src-main/contract/checks'
import { Mark } from '../ui/Mark'
import { Rows } from './Rows'
import type { TreeRow } from './tree-rows'

const LETTERS = {
  added: ['A', 'ok'],
  modified: ['M', 'busy'],
  deleted: ['D', 'bad'],
  renamed: ['R', 'ready'],
} satisfies Record<FileChange['status'], [letter: string, tone: string]>

export function LineCounts({ added, removed }: Pick<FileChange, 'added' | 'removed'>): ReactNode {
  return (
    <span className="line-counts">
      {Boolean(added) && <span className="ok">+{added}</span>}
      {Boolean(removed) && <span className="bad">−{removed}</span>}
    </span>
  )
}

interface FileTreeProps {
  rows: readonly TreeRow[]
  selected: string
  onSelect: (path: string) => void
  marksOf: (file: FileChange) => { viewed: boolean; unsaved: boolean; commented: boolean }
}

export function FileTree({ rows, selected, onSelect, marksOf }: FileTreeProps): ReactNode {
  const [closed, setClosed] = useState<string[]>([])
  const hidden = ({ path }: TreeRow): boolean =>
    path !== selected && closed.some((folder) => path !== folder && path.startsWith(folder))
  const shown = rows.filter((row) => !hidden(row))
  return (
    <Rows label="Changed files" items={shown} keyOf={(row) => row.path} height={26} reveal={selected}>
      {({ path, name, depth, file }) => {
        const shared = { type: 'button', title: path, style: { paddingLeft: 6 + Math.min(depth, 6) * 10 } } as const
        if (!file) {
          const open = !closed.includes(path)
          const toggle = (): void => setClosed(open ? [...closed, path] : closed.filter((other) => other !== path))
          return (
            <button {...shared} className="list-row dim" aria-expanded={open} onClick={toggle}>
              {open ? <ChevronDown size={12} /> : <ChevronRight size={12} />}
              <span className="clip">{name}</span>
            </button>
          )
        }
        const [letter, tone] = LETTERS[file.status]
        const { viewed, unsaved, commented } = marksOf(file)
        return (
          <button {...shared} className="list-row" aria-current={path === selected} onClick={() => onSelect(path)}>
            {viewed ? (
              <Mark tone="ok" />
            ) : (
              <span className={`file-letter ${tone}`} aria-hidden>
                {letter}
              </span>
            )}
            <span className={`clip grow ${viewed ? 'dim' : ''}`}>{name}</span>
            <span className="spoken">{viewed ? `${file.status}, viewed` : file.status}</span>
            {commented && <MessageSquare size={11} className="ask" aria-label="has comments" />}
            {unsaved ? <span className="line-counts ask">unsaved</span> : <LineCounts {...file} />}
          </button>
        )
      }}
    </Rows>
  )
}
