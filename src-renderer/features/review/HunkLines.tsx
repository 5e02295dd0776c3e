import { type ReactNode, memo } from 'react'
import type { Hunk } from '../../../src-main/contract/review'
import { TOKEN_COLOURS, languageOf, monaco } from '../../diff/monaco'
import { useAnswer } from '../../diff/use-answer'
import { plural } from '../../ui/format'
import { changedCharacters, piecesOf } from './pieces'

const colourOf = (type: string): string | undefined =>
  Object.entries(TOKEN_COLOURS).find(([kind]) => type.startsWith(kind))?.[1]

const SIGNS = { same: ' ', removed: '−', added: '+' }

function drawn(kind: keyof typeof SIGNS, lines: string[], language: string, changed: boolean[] = []): ReactNode {
  const tokens = monaco.editor.tokenize(lines.join('\n'), language)
  let start = 0
  return lines.map((line, index) => {
    const colours = (tokens[index] ?? []).map(({ offset, type }) => ({ offset, colour: colourOf(type) }))
    const pieces = piecesOf(line, colours, changed.slice(start, start + line.length))
    start += line.length + 1
    return (
      <div key={index} className={`hunk-line ${kind}`}>
        <span className="hunk-sign">{SIGNS[kind]}</span>
        <span className="grow">
          {pieces.map(({ text, colour, changed: marked }, at) => (
            <span
              key={at}
              className={marked ? 'changed' : undefined}
              style={colour ? { color: `var(--${colour})` } : undefined}
            >
              {text}
            </span>
          ))}
        </span>
      </div>
    )
  })
}

/** A hunk in Monaco's colours without an editor, since a page may hold dozens. */
export const HunkLines = memo(function HunkLines({ hunk, summary }: { hunk: Hunk; summary: string }): ReactNode {
  const wanted = languageOf(hunk.file)
  // Colouring some text is the way to wait for a grammar to load.
  const loaded = useAnswer(wanted, () => monaco.editor.colorize('', wanted, {}))
  const language = loaded.current ? wanted : 'plaintext'
  const [gone, come] = changedCharacters(hunk.removed, hunk.added)
  return (
    <div className="hunk-lines">
      {hunk.note && !summary.startsWith(hunk.note) && <p className="hunk-note">{hunk.note}</p>}
      {drawn('same', hunk.above, language)}
      {drawn('removed', hunk.removed, language, gone)}
      {drawn('added', hunk.added, language, come)}
      {drawn('same', hunk.below, language)}
      {hunk.omitted > 0 && <p className="hunk-note">and {plural(hunk.omitted, 'more changed line')}</p>}
    </div>
  )
})
