import { type MarkedToken, type Token, lexer } from 'marked'
import { Fragment, type ReactNode, createElement, useMemo } from 'react'
import { request } from '../../bridge'
import { attempt } from '../../store/problems'

export function Link({ url, children }: { url: string; children: ReactNode }): ReactNode {
  if (!/^https?:\/\//.test(url)) return children
  return (
    <button
      type="button"
      role="link"
      className="link"
      title={url}
      onClick={() => attempt(request('window.openLink', { url }))}
    >
      {children}
    </button>
  )
}

const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"' }

const unescaped = (text: string): string =>
  text.replace(
    /&(?:amp|lt|gt|quot|#(\d{1,5}));/g,
    (entity, code?: string) => ENTITIES[entity] ?? String.fromCodePoint(Number(code)),
  )

/** The report folds long output for a pull request's page. Here there is room, so only the fold's title stays. */
function unfolded(html: string): ReactNode {
  const title = /^<details><summary>([^<]*)<\/summary>$/.exec(html.trim())?.[1]
  if (title !== undefined) return <p className="dim">{title}</p>
  return html.trim() === '</details>' ? null : html
}

const all = (tokens: readonly Token[] = []): ReactNode =>
  tokens.map((token, index) => <Fragment key={index}>{one(token as MarkedToken)}</Fragment>)

function one(token: MarkedToken): ReactNode {
  switch (token.type) {
    case 'heading':
      return createElement(`h${Math.min(token.depth + 1, 4)}`, null, all(token.tokens))
    case 'paragraph':
      return <p>{all(token.tokens)}</p>
    case 'blockquote':
      return <blockquote>{all(token.tokens)}</blockquote>
    case 'list':
      return token.ordered ? <ol>{all(token.items)}</ol> : <ul>{all(token.items)}</ul>
    case 'list_item':
      return <li>{all(token.tokens)}</li>
    case 'table':
      return (
        <table>
          <thead>
            <tr>
              {token.header.map((cell, at) => (
                <th key={at}>{all(cell.tokens)}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {token.rows.map((row, index) => (
              <tr key={index}>
                {row.map((cell, at) => (
                  <td key={at}>{all(cell.tokens)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )
    case 'code':
      return <pre>{token.text}</pre>
    case 'codespan':
      return <code>{token.text}</code>
    case 'strong':
      return <b>{all(token.tokens)}</b>
    case 'em':
      return <em>{all(token.tokens)}</em>
    case 'link':
      return <Link url={token.href}>{all(token.tokens)}</Link>
    case 'text':
      return token.tokens ? all(token.tokens) : unescaped(token.text)
    case 'escape':
      return token.text
    case 'html':
      return unfolded(token.raw)
    case 'space':
    case 'hr':
      return null
    default:
      return token.raw
  }
}

/** Builds elements rather than HTML, so whatever a file name or an agent put into the text stays text. */
export function Markdown({ text }: { text: string }): ReactNode {
  const content = useMemo(() => all(lexer(text)), [text])
  return <div className="markdown">{content}</div>
}
