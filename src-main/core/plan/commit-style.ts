const CONVENTIONAL = /^(feat|fix|chore|docs|refactor|test|build|ci|perf|style|revert)(\([^)]*\))?!?: /
const MAX_TITLE = 60

/** A message template in the style of most recent subjects, so that a commit-msg hook accepts it. */
export function commitTemplate(subjects: readonly string[], title: string): string {
  const mostly = (pattern: RegExp, among = subjects): boolean =>
    among.filter((subject) => pattern.test(subject)).length * 2 > among.length
  const short = title.length > MAX_TITLE ? title.slice(0, MAX_TITLE + 1).replace(/\s+\S*$/, '') : title
  const plain = short.replace(/\.+$/, '')
  const lower = plain.replace(/^\p{Lu}(?!\p{Lu})/u, (letter) => letter.toLowerCase())
  const written = (text: string): string => (text === title ? '{title}' : text)
  const subject = written(mostly(/^[^:]*: \p{Lu}/u) ? plain : lower)
  if (mostly(CONVENTIONAL)) {
    const conventional = subjects.filter((line) => CONVENTIONAL.test(line))
    const scoped = conventional.filter((line) => /^\w+\(/.test(line)).length * 4 >= conventional.length
    return scoped ? `refactor({id}): ${subject}` : `refactor: ${subject} in {id}`
  }
  if (mostly(/^[\w@/.,-]+: /)) return `{id}: ${subject}`
  if (mostly(/^\[[^\]]+\] /)) return `[{id}] ${written(plain)}`
  return `${written(plain)} in {id}`
}
