import { type Language, pastBracket, pastMatch } from './mask'

/** A test in a file: from its first annotation to the end of its body. */
export interface Span {
  name: string
  start: number
  body: number
  end: number
}

const JS_TEST =
  /(?<![\w$.]|function\s)(?:[xf]?it|x?test|x?specify)(?:\.(?:only|skip|todo|each|for|concurrent|sequential|serial|skipIf|runIf|fails?|failing|fixme))*(?=\s*[("<])|\b\w+\.test(?=\(\s*"·*"\s*,)/g

function javascriptSpans(code: string, text: string): Span[] {
  return [...code.matchAll(JS_TEST)].flatMap((match) => {
    // `it.each(table)(name, body)` is a chain of calls, and the last one holds the test.
    let end = match.index + match[0].length
    let call = -1
    for (let next; (next = pastMatch(/(?:\.\w+|<[^()]*>)?\s*(?:"·*")?(?=\()/y, code, end)) >= 0;) {
      if (call >= 0 && code.slice(end, next).includes('\n')) break
      call = next
      end = pastBracket(code, next)
    }
    if (call < 0) return []
    const first = /^\s*(?:"·*"|[^,(){]*)/.exec(code.slice(call + 1, end))?.[0] ?? ''
    const body = call + 1 + first.length
    // With no second argument it is `test.skip()` inside a test, or some other function called `test`.
    if (!/^\s*[^\s)]/.test(code.slice(body, end)) && !first.includes('"')) return []
    const name = text.slice(call + 1, body).trim()
    return { name: first.includes('"') ? name.slice(1, -1) : name, start: match.index, body, end }
  })
}

/** Runs of decorators, annotations or attributes, each with the space that follows it. */
function annotationRuns(code: string, opening: RegExp): { start: number; end: number }[] {
  const runs: { start: number; end: number }[] = []
  for (const match of code.matchAll(opening)) {
    const last = runs.at(-1)
    if (last && match.index < last.end) continue
    const named = match.index + match[0].length
    const end = pastMatch(/\s*/y, code, '(['.includes(code.charAt(named)) ? pastBracket(code, named) : named)
    if (last?.end === match.index) last.end = end
    else runs.push({ start: match.index, end })
  }
  return runs
}

function pythonSpans(code: string): Span[] {
  const decorated = new Map(annotationRuns(code, /@[\w.]+/g).map(({ start, end }) => [end, start]))
  return [...code.matchAll(/^([ \t]*)(?:async +)?def +(test\w*) *(?=\()/gm)].map((match) => {
    const [head, indent = '', name = ''] = match
    const start = match.index + indent.length
    const body = pastMatch(/[^:]*:?/y, code, pastBracket(code, match.index + head.length))
    const dedent = new RegExp(`\\n[ \\t]{0,${indent.length}}[^\\s)\\]}]`, 'g')
    dedent.lastIndex = body
    return { name, start: decorated.get(start) ?? start, body, end: dedent.exec(code)?.index ?? code.length }
  })
}

function annotatedSpans(code: string, text: string, opening: RegExp, marksTest: RegExp): Span[] {
  return annotationRuns(code, opening).flatMap(({ start, end }) => {
    if (!marksTest.test(code.slice(start, end))) return []
    const parameters = code.indexOf('(', end)
    const body = parameters < 0 ? -1 : code.indexOf('{', pastBracket(code, parameters))
    if (body < 0) return []
    const name = /(?:`([^`]+)`|(\w+))(?:<.*>)?\s*$/.exec(text.slice(end, parameters))
    return { name: name?.[1] ?? name?.[2] ?? '', start, body, end: pastBracket(code, body) }
  })
}

function goSpans(code: string): Span[] {
  const heads = /^func (?:\([^)]*\) )?((?:Test(?!Main\b)|Fuzz|Example)(?![a-z])\w*)\([^)]*\) *(?=\{)/gm
  return [...code.matchAll(heads)].map((match) => {
    const body = match.index + match[0].length
    return { name: match[1] ?? '', start: match.index, body, end: pastBracket(code, body) }
  })
}

/** `code` is `text` masked. */
export const SPAN_FINDERS: Record<Language, (code: string, text: string) => Span[]> = {
  javascript: javascriptSpans,
  python: pythonSpans,
  go: goSpans,
  rust: (code, text) => annotatedSpans(code, text, /#(?=\[)/g, /#\[(?:\w+::)*(?:test|rstest|test_case|\w+_test)\b/),
  java: (code, text) =>
    annotatedSpans(code, text, /@[\w.]+/g, /[@.](?:Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b/),
}
