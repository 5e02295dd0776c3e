const TOKEN = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\\n]|\\.)*`|[\p{L}\p{N}_$]+|\S/gu
const INSIDE_STRING = /[\p{L}\p{N}_$]+|\s+|\S/gu

/** Beyond this a hunk is a rewrite, and equal only to an identical one. */
export const MAX_CHANGED_TOKENS = 400

export const isString = (token: string): boolean => token.length > 1 && /^["'`]/.test(token)

/** A name or a literal, as against punctuation. */
export const isWord = (token: string): boolean => isString(token) || /^[\p{L}\p{N}_$]/u.test(token)

/** Knows no language. Space counts only inside a string, and the last comma of a wrapped list does not count. */
export function tokenize(lines: readonly string[]): string[] {
  return (
    lines
      .join('\n')
      .replace(/,(?=[ \t]*\n\s*[)\]}])/g, '')
      .match(TOKEN) ?? []
  )
}

/**
 * Breaks up the strings that the other side lacks, so that an edit inside one is seen as that edit. One whose
 * text is there in other quotes gives up only its quotes.
 */
export function openStrings(tokens: readonly string[], otherSide: readonly string[]): string[] {
  const whole = new Set(otherSide.filter(isString))
  const texts = new Set([...whole].map((token) => token.slice(1, -1)))
  return tokens.flatMap((token) => {
    if (!isString(token) || whole.has(token)) return token
    const quote = token.charAt(0)
    const text = token.slice(1, -1)
    return [quote, ...(texts.has(text) ? [`"${text}"`] : (text.match(INSIDE_STRING) ?? [])), quote]
  })
}
