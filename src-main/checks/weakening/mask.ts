export type Language = 'javascript' | 'python' | 'rust' | 'go' | 'java'

const SLASH_COMMENT = String.raw`//.*|/\*[^]*?\*/`
const DOUBLE = String.raw`"(?:[^"\\\n]|\\[^])*"`
const SINGLE = String.raw`'(?:[^'\\\n]|\\[^])*'`
const REGEX_LITERAL = String.raw`/(?<=(?:[(,=:[!&|?;{]|=>|return) ?/)(?:[^/\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/`

const lexer = (comment: string, ...strings: string[]): RegExp => new RegExp(`(${comment})|${strings.join('|')}`, 'g')

const LEXERS: Record<Language, RegExp> = {
  javascript: lexer(SLASH_COMMENT, DOUBLE, SINGLE, '`(?:[^`\\\\]|\\\\[^])*`', REGEX_LITERAL),
  python: lexer('#.*', '"""[^]*?"""', "'''[^]*?'''", DOUBLE, SINGLE),
  // A lifetime opens with a quote that never closes, so a character literal is exactly one character.
  rust: lexer(SLASH_COMMENT, String.raw`\br(#*)"[^]*?"\2`, String.raw`"(?:[^"\\]|\\[^])*"|'(?:[^'\\]|\\.)'`),
  go: lexer(SLASH_COMMENT, DOUBLE, SINGLE, '`[^`]*`'),
  java: lexer(SLASH_COMMENT, '"""[^]*?"""', DOUBLE, SINGLE),
}

const blank = (text: string): string => text.replace(/[^\n]/g, ' ')

/** The code alone, with every position kept: comments become spaces, and each string becomes `"···"`. */
export function maskSource(text: string, language: Language): string {
  return text.replace(LEXERS[language], (found, comment?: string) =>
    comment ? blank(found) : `"${'·'.repeat(found.length - 2)}"`,
  )
}

export function withoutComments(text: string, language: Language): string {
  return text.replace(LEXERS[language], (found, comment?: string) => (comment ? blank(found) : found))
}

/** The position after the bracket that closes the one at `open`, in masked code. */
export function pastBracket(code: string, open: number): number {
  let depth = 0
  for (let at = open; at < code.length; at++) {
    const character = code.charAt(at)
    if ('([{'.includes(character)) depth++
    else if (')]}'.includes(character) && --depth === 0) return at + 1
  }
  return code.length
}

/** Where a sticky pattern's match at `at` ends, or -1. */
export function pastMatch(pattern: RegExp, code: string, at: number): number {
  pattern.lastIndex = at
  return pattern.test(code) ? pattern.lastIndex : -1
}
