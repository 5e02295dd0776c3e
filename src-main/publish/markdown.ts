import { cutLine, plainText } from '../core/plain-text'

const inline = (text: string): string => plainText(text).replace(/\s+/g, ' ').trim()

/** Text from an agent, a test or a file name: it formats nothing, mentions nobody and closes no issue. */
export function prose(text: string, length = 400): string {
  return cutLine(inline(text), length)
    .replace(/[\\`*_[\]~$|&<>]/g, '\\$&')
    .replace(/[@#](?=\w)/g, '$&\u2060')
}

export function code(text: string, length = 200): string {
  const shown = cutLine(inline(text), length)
  const ticks = '`'.repeat(Math.max(0, ...(shown.match(/`+/g) ?? []).map((run) => run.length)) + 1)
  return ticks.length > 1 ? `${ticks} ${shown} ${ticks}` : `\`${shown}\``
}

export function markdownTable(head: readonly string[], rows: readonly (readonly string[])[]): string {
  if (rows.length === 0) return ''
  // A pipe ends a cell even inside a code span.
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replace(/(?<!\\)\|/g, '\\|')).join(' | ')} |`
  return [line(head), line(head.map(() => '---')), ...rows.map(line)].join('\n')
}

export const bullets = (items: readonly (string | false | null)[]): string =>
  items.flatMap((item) => (item ? `- ${item}` : [])).join('\n')

export const blocks = (...parts: (string | false | null)[]): string => parts.filter(Boolean).join('\n\n')

export const titled = (title: string, body: string): string => body && `## ${title}\n\n${body}`
