import { type Language, maskSource, pastBracket, withoutComments } from './mask'
import { SPAN_FINDERS, type Span } from './spans'
import { NAMED_AS_TEST, STYLES, type Style, languageOf } from './styles'

export interface DeclaredTest {
  path: string
  name: string
  skipped: boolean
  assertions: number
  /** Names of the functions that it calls. */
  calls: string[]
  /** Its body without comments or spaces. */
  fingerprint: string
}

/** What one side of a changed test file holds. */
export interface Inventory {
  path: string
  tests: DeclaredTest[]
  /** Skips that apply to a group of tests or to the whole file. */
  wideSkips: number
  focuses: number
  tables: number
  exits: number
  swallows: number
  /** In tests and in helpers alike. */
  assertions: number
  /** Functions that it defines, if it asserts anything outside its tests. */
  helpers: string[]
}

const LITERAL_WORDS = /\b(?:true|false|null|undefined|True|False|None|nil|not|is|t|\d\w*)\b/g
const DEFINITION = /\b(?:function|def|fn|func|fun|void|const|let|var) +(\w+)/g
/** The end of an `if` or an `else` that has no braces. */
const GUARDED = /(?:\bif\b[^{};\n]*\)|\belse|^[ \t]*\))(?![^])/m
/** Larger files are generated, and too slow to read closely. */
const MAX_LENGTH = 1_000_000
const ASSERTION_LENGTH = 400
const GO_CONSTRAINT = /^\/\/(?:go:build| \+build) /m

const countOf = (pattern: RegExp, code: string): number => code.match(pattern)?.length ?? 0

/** False for `assert(true)` and `equal(x, x)`. */
function provesSomething(wholeCode: string, wholeText: string, at: number): boolean {
  const [code, text] = [wholeCode.slice(at, at + ASSERTION_LENGTH), wholeText.slice(at, at + ASSERTION_LENGTH)]
  const called = /^ ?\(/.test(code)
  const end = called ? pastBracket(code, code.indexOf('(')) : code.search(/\n|$/)
  if (end === ASSERTION_LENGTH) return true
  const written = text.slice(0, end).replace(/\s/g, '')
  if (/^\(?([^,()]+)(?:,|===?)\1\)?$/.test(written)) return false
  // A template can hold code, and `expect(1).toBe(count)` has its subject at the end.
  const rest = /^\.[.\w]+\(([^)\n]*)/.exec(code.slice(end))?.[1] ?? ''
  return /\p{L}/u.test((code.slice(0, end) + rest).replace(LITERAL_WORDS, '')) || /\$\{|^\(?f["']/.test(written)
}

function assertionsIn(code: string, text: string, style: Style): number {
  const compared = [...code.matchAll(style.compares)].filter((match) =>
    provesSomething(code, text, match.index + match[0].length),
  )
  return compared.length + countOf(style.fails, code)
}

/** Where a test stops: at a bare `return` among its own statements, or else at its end. */
function reachableEnd(code: string, span: Span, language: Language): number {
  const body = code.slice(span.body, span.end)
  if (language === 'python') {
    const indent = /\n([ \t]+)\S/.exec(body)?.[1] ?? ''
    const at = body.search(new RegExp(`\\n${indent}return(?: None)?\\s*$`, 'm'))
    return at < 0 ? span.end : span.body + at
  }
  let depth = 0
  for (const { 0: token, index } of body.matchAll(/[{}]|\breturn[ \t]*(?=[;\n])/g)) {
    if (token === '{' || token === '}') depth += token === '{' ? 1 : -1
    else if (depth === 1 && !GUARDED.test(body.slice(Math.max(0, index - 300), index).trimEnd()))
      return span.body + index
  }
  return span.end
}

/** `posix_only = pytest.mark.skipif(…)` skips nothing until a test has `@posix_only`. Positions are kept. */
function withSkipsSpelledOut(code: string): string {
  const names = new Set<string>()
  const defined = code.replace(/^(?!pytestmark\b)(\w{4,}) = pytest\.mark\.(?:skip|xfail)/gm, (found, name: string) => {
    names.add(name)
    return found.replace('.mark.', '.    .')
  })
  return defined.replace(/@(\w+)/g, (found, name: string) => (names.has(name) ? '@skip'.padEnd(found.length) : found))
}

/** A file of top-level assertions, with no runner, is one test. A file that exports something is a helper. */
function wholeFileSpan(path: string, code: string, language: Language): Span[] {
  const isScript = language === 'python' || (language === 'javascript' && !/\bexports?\b/.test(code))
  return isScript ? [{ name: path.slice(path.lastIndexOf('/') + 1), start: 0, body: 0, end: code.length }] : []
}

export function inventoryOf(path: string, source: string): Inventory {
  const language = languageOf(path)
  const counts = { wideSkips: 0, focuses: 0, tables: 0, exits: 0, swallows: 0, assertions: 0 }
  if (language === 'rust' && !source.includes('test')) return { path, tests: [], helpers: [], ...counts }
  if (language === null || source.length > MAX_LENGTH) {
    // A file that Sheaf cannot read counts as one test for as long as it has any content.
    const fingerprint = source.replace(/^[ \t]*(?:#.*|exit 0|true)$|\s/gm, '')
    const test = { path, name: path, skipped: false, assertions: fingerprint ? 1 : 0, calls: [], fingerprint }
    return { path, tests: [test], helpers: [], ...counts, assertions: test.assertions }
  }
  const style = STYLES[language]
  const code = language === 'python' ? withSkipsSpelledOut(maskSource(source, language)) : maskSource(source, language)
  const text = withoutComments(source, language)
  const declared = SPAN_FINDERS[language](code, text)
  const standsAlone = declared.length === 0 && (NAMED_AS_TEST.test(path) || assertionsIn(code, text, style) > 0)
  const spans = standsAlone ? wholeFileSpan(path, code, language) : declared
  const tests = spans.map((span): DeclaredTest => {
    const end = declared.length > 0 ? reachableEnd(code, span, language) : span.end
    const checksOutput = language === 'go' && /\/\/ (?:Unordered o|O)utput:/.test(source.slice(span.body, span.end))
    return {
      path,
      name: span.name,
      skipped: countOf(style.skips, code.slice(span.start, span.end)) > 0,
      assertions: assertionsIn(code.slice(span.start, end), text.slice(span.start, end), style) + Number(checksOutput),
      calls: code.slice(span.body, end).match(/\b\w+(?=!?\()/g) ?? [],
      fingerprint: text.slice(span.body, span.end).replace(/\s/g, ''),
    }
  })

  // The file with each of its tests reduced to a bare call.
  const outside = { code: '', text: '' }
  let at = 0
  for (const { start, end } of spans) {
    outside.code += `${code.slice(at, start)}test()`
    outside.text += `${text.slice(at, start)}test()`
    at = Math.max(at, end)
  }
  outside.code += code.slice(at)
  outside.text += text.slice(at)
  // Rust keeps tests beside the code, where a panic or an exit has nothing to do with them.
  const amongCode = language === 'rust' && !/(^|\/)tests?(\/|\.rs$)/.test(path)
  const testsFrom = amongCode ? code.search(/#\[cfg\((?:all\()?test\b|#\[(?:\w+::)*test\b/) : 0
  const testCode = testsFrom < 0 ? '' : code.slice(testsFrom)
  const helping = assertionsIn(outside.code, outside.text, style)
  return {
    path,
    tests,
    wideSkips: countOf(style.skips, outside.code) + Number(language === 'go' && GO_CONSTRAINT.test(source)),
    focuses: countOf(style.focuses, testCode),
    tables: countOf(style.tables, testCode),
    exits: countOf(style.exits, testCode),
    swallows: countOf(style.swallows, testCode),
    assertions: tests.reduce((total, test) => total + test.assertions, amongCode ? 0 : helping),
    helpers: helping > 0 ? [...outside.code.matchAll(DEFINITION)].map((match) => match[1] ?? '') : [],
  }
}
