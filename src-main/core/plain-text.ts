/** Control sequences, then strings such as titles and links, then the short escapes. */
const ESCAPES = /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]P^_][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]/g

/** Text with no colours, cursor moves or other control bytes; tabs and newlines stay. */
export function plainText(text: string): string {
  return text
    .replace(ESCAPES, '')
    .replace(/\r\n/g, '\n')
    .replace(/[^\P{Cc}\t\n]/gu, '')
}

export function cutLine(line: string, length: number): string {
  return line.length > length ? `${line.slice(0, length - 1).replace(/\p{Cs}$/u, '')}…` : line
}

/** The first few of a list, and how many more there are. */
export function someOf(items: readonly string[], shown = 3, between = ', '): string {
  const more = items.length - shown
  return items.slice(0, shown).join(between) + (more > 0 ? ` and ${more} more` : '')
}

/** A markdown code block that nothing inside it can close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2)
  const fence = '`'.repeat(longest + 1)
  return `${fence}${language}\n${text.replace(/\n$/, '')}\n${fence}`
}

export const withoutSecrets = (text: string): string => text.replace(/(\bhttps?:\/\/)[^/@\s]+@/g, '$1')
