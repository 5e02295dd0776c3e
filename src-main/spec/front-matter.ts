import {
  type Document,
  LineCounter,
  type Scalar,
  type YAMLMap,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  parseDocument,
} from 'yaml'
import type { z } from 'zod'
import { messageOf, refuse } from '../contract/problem'
import { closest, foldKey } from '../core/plan/suggest'
import type { Spec } from '../core/plan/types'
import { type FrontMatter, frontMatter, frontMatterJsonSchema } from './schema'
import type { SpecParts } from './text'

type Shape = z.core.JSONSchema.JSONSchema
type Path = (string | number)[]

const MAX_NODES = 200_000
const QUOTE_HINT = "Put the value in single quotes, as in find: 'console\\.log\\('."
const SYNTAX_HINTS: Record<string, string> = {
  TAB_AS_INDENT: 'Indent with spaces instead of tabs.',
  BAD_DQ_ESCAPE: `Backslashes are escapes inside double quotes. ${QUOTE_HINT}`,
  BAD_INDENT: 'Line up the keys of one level, and close every bracket.',
  MISSING_CHAR: 'Close every quote and bracket, and write each setting as `key: value`.',
}

let rootShape: Shape | undefined

const asShape = (shape: unknown): Shape => (typeof shape === 'object' && shape !== null ? (shape as Shape) : {})

function optionsOf(shape: Shape): Shape[] {
  if (Array.isArray(shape.type)) return shape.type.map((type) => ({ ...shape, type }))
  return shape.anyOf?.flatMap((option) => optionsOf(asShape(option))) ?? [shape]
}

function describe(options: Shape[]): string {
  const words = options.flatMap((option): string[] => {
    if (option.enum) return option.enum.map(String)
    if (option.type === 'boolean') return option.const === false ? ['false'] : ['true', 'false']
    if (option.type === 'integer') return ['a whole number']
    if (option.type === 'object') {
      return [option.properties ? `{ ${Object.keys(option.properties).slice(0, 3).join(', ')} }` : 'settings by id']
    }
    return { string: ['text'], number: ['a number'], array: ['a list'] }[String(option.type)] ?? []
  })
  return words.length > 1 ? `${words.slice(0, -1).join(', ')} or ${words.at(-1)}` : words.join('')
}

/** Also takes 1_000, 1,000,000, 2M and $5. */
function readNumber(text: string): number | null {
  const parts = /^\$?([+-]?(?:\d{1,3}(?:[,_ ]\d{3})+|\d+|(?=\.))(?:\.\d+)?(?:e\+?\d+)?) ?([km]?)$/i.exec(text.trim())
  if (!parts?.[1]) return null
  const scale = { k: 1e3, m: 1e6 }[parts[2]?.toLowerCase() ?? '']
  const value = Number(parts[1].replace(/[,_ ]/g, ''))
  return scale ? Math.round(value * scale) : value
}

/** Undefined when the scalar fits none of the options. */
function readScalar(node: Scalar, options: Shape[]): unknown {
  const text = node.source ?? String(node.value)
  const named = options.flatMap((option) => option.enum ?? []).find((word) => foldKey(String(word)) === foldKey(text))
  if (named !== undefined) return named
  const takesText = options.some((option) => option.type === 'string' && !option.enum)
  const flag = options.find((option) => option.type === 'boolean')
  // In quotes, 'true' and 'false' are the shell's commands.
  if (flag && (node.type === 'PLAIN' || !takesText)) {
    if (/^(false|no|off|none)$/i.test(text.trim())) return false
    if (/^(true|yes|on)$/i.test(text.trim()) && flag.const !== false) return true
  }
  if (options.some((option) => option.type === 'integer' || option.type === 'number'))
    return readNumber(text) ?? undefined
  return takesText ? text : undefined
}

export function parseYaml(
  parts: SpecParts,
  path: string,
  schema = 'core',
): { document: Document; lineAt(offset: number): number } {
  const lineCounter = new LineCounter()
  const lineAt = (offset: number): number => lineCounter.linePos(offset).line + parts.opensAt
  // Text pasted from a web page is often indented with no-break spaces.
  const source = (parts.frontMatter ?? '').replace(/^[ \u00a0]*(-[ \u00a0]+)?([\w.-]+:\u00a0)?/gm, (gap) =>
    gap.replaceAll('\u00a0', ' '),
  )
  const fail = (line: number, why: string, hint: string): never =>
    refuse('bad-front-matter', `${path}, line ${line}: the front matter is not valid YAML. ${why}.`, hint)
  let document: Document
  try {
    // The library's own search for repeated keys is quadratic, and does not know that case is ignored.
    document = parseDocument(source, { lineCounter, schema, prettyErrors: false, uniqueKeys: false })
  } catch (error) {
    return fail(parts.opensAt, messageOf(error), 'Remove deeply nested lists or maps.')
  }
  const [error] = document.errors
  if (error) {
    const line = lineAt(Math.min(error.pos[0], source.length - 1))
    fail(line, error.message.slice(0, 200), SYNTAX_HINTS[error.code] ?? `Check the indentation. ${QUOTE_HINT}`)
  }
  return { document, lineAt }
}

/** Reads the front matter against its schema, forgiving spelling that can mean only one thing. */
export function readFrontMatter(parts: SpecParts, file: string): { values: FrontMatter; where: Spec['where'] } {
  const yaml = parseYaml(parts, file)
  const lines = new Map<string, number>()
  let nodes = 0

  const where = (...path: Path): string => {
    const line = lines.get(path.join('\0'))
    if (line !== undefined) return `${file}, line ${line}`
    return path.length > 0 ? where(...path.slice(0, -1)) : file
  }
  const note = (path: Path, node: unknown): void => {
    if (isNode(node) && node.range) lines.set(path.join('\0'), yaml.lineAt(node.range[0]))
  }
  const nameOf = (path: Path): string => `\`${path.filter((part) => typeof part === 'string').join('.')}\``

  function refuseTag(node: unknown, path: Path): void {
    if (!isNode(node) || !node.tag || (isScalar(node) && node.tag.endsWith(':str'))) return
    const message = `${where(...path)}: YAML reads a value that starts with ! as a tag.`
    refuse('bad-front-matter', message, 'Put the whole value in single quotes.')
  }

  function readMap(node: YAMLMap, options: Shape[], path: Path): Record<string, unknown> {
    const keyOf = (key: unknown): string => (isScalar(key) ? (key.source ?? String(key.value)) : String(key)).trim()
    const typed = new Set(node.items.map((pair) => foldKey(keyOf(pair.key))))
    const shape = options.find((option) => option.required?.some((key) => typed.has(key))) ?? options[0] ?? {}
    const known = Object.keys(shape.properties ?? {})
    const entries = new Map<string, unknown>()
    for (const pair of node.items) {
      const written = keyOf(pair.key)
      const key = shape.properties ? known.find((name) => foldKey(name) === foldKey(written)) : written
      const here = [...path, key ?? written]
      note(here, pair.key)
      refuseTag(pair.key, here)
      if (key === undefined) {
        const guess = closest(written, known)
        const misplaced = path.length > 0 && written in (rootShape?.properties ?? {})
        refuse(
          'unknown-key',
          `${where(...here)}: unknown key \`${written.slice(0, 80)}\`${path.length > 0 ? ` in ${nameOf(path)}` : ''}.`,
          misplaced
            ? `\`${written}\` applies to the whole batch: move it to the top level.`
            : guess
              ? `Did you mean \`${guess}\`?`
              : `The keys here are ${known.join(', ')}.`,
        )
      }
      if (entries.has(key)) {
        refuse('duplicate-key', `${where(...here)}: ${nameOf(here)} is set twice.`, 'Keep one of the two.')
      }
      const value = read(pair.value, asShape(shape.properties?.[key] ?? shape.additionalProperties), here)
      entries.set(key, shape.properties ? value : (value ?? null))
    }
    const missing = shape.required?.find((key) => entries.get(key) === undefined)
    if (missing) {
      const choices = options.flatMap((option) => option.required ?? []).map((key) => `\`${key}\``)
      const add = options.length > 1 ? choices.join(' or ') : `\`${missing}\``
      refuse('bad-value', `${where(...path)}: ${nameOf(path)} is incomplete.`, `Add ${add} to it.`)
    }
    return Object.fromEntries([...entries].filter(([, value]) => value !== undefined))
  }

  function read(written: unknown, shape: Shape, path: Path): unknown {
    if (++nodes > MAX_NODES) {
      refuse('bad-front-matter', `${where(...path)}: the front matter is too large.`, 'Use fewer aliases.')
    }
    const node = isAlias(written) ? written.resolve(yaml.document) : written
    if (isAlias(written) && !node) {
      const message = `${where(...path)}: YAML reads a value that starts with * as an alias.`
      refuse('bad-front-matter', message, `Put it in single quotes: '*${written.source}'.`)
    }
    refuseTag(node, path)
    if (!node || (isScalar(node) && (node.value === null || (node.value === '' && path.at(-2) !== 'args')))) {
      return undefined
    }
    const options = optionsOf(shape)
    const list = options.find((option) => option.type === 'array')
    const maps = options.filter((option) => option.type === 'object')
    if (isMap(node) && maps.length > 0) return readMap(node, maps, path)
    if (isSeq(node) && list) {
      return node.items.flatMap((item, index) => {
        note([...path, index], item)
        return read(item, asShape(list.items), [...path, index]) ?? []
      })
    }
    const text = isScalar(node) ? (node.source ?? String(node.value)) : null
    if (isScalar(node) && text !== null) {
      if (node.type === 'PLAIN' && /^[‘“].*[’”]$/s.test(text) && path.at(-1) !== 'notes') {
        const message = `${where(...path)}: ${nameOf(path)} is in curly quotes, which YAML takes as part of the value.`
        refuse('bad-value', message, "Use straight quotes: '…'.")
      }
      const value = readScalar(node, options)
      if (value !== undefined) return value
      // `repair: retry, repair` is a list without its brackets.
      const items = text.split(',').map((word) => yaml.document.createNode(word.trim()))
      if (list && items.length > 1) return items.map((item) => read(item, asShape(list.items), path))
    }
    if (path.length === 0) {
      const message = `${file}, line ${parts.opensAt + 1}: the front matter must be \`key: value\` lines.`
      refuse('bad-front-matter', message, 'Put a space after each colon, and the description below the closing ---.')
    }
    const found = text === null ? (isSeq(node) ? 'a list' : 'a map') : `\`${text.slice(0, 80)}\``
    const words = options.flatMap((option) => option.enum ?? []).map(String)
    const guess = text === null ? null : closest(text, words)
    const wantsQuotes = text === null && options.some((option) => option.type === 'string' && !option.enum)
    return refuse(
      'bad-value',
      `${where(...path)}: ${nameOf(path)} cannot be ${found}.`,
      guess
        ? `Did you mean \`${guess}\`?`
        : wantsQuotes
          ? 'It takes text. Put a value that starts with [ or { or holds ": " in single quotes.'
          : `It takes ${describe(options)}.`,
    )
  }

  rootShape ??= frontMatterJsonSchema()
  const checked = frontMatter.safeParse(read(yaml.document.contents, rootShape, []) ?? {})
  if (checked.success) return { values: checked.data, where }
  const { path, wanted } = explain(checked.error.issues, [])
  return refuse('bad-value', `${where(...path)}: ${nameOf(path)} must be ${wanted}.`, `Change it to ${wanted}.`)
}

/** By now each value has the right type, so the issue worth showing is the one about its range or format. */
function explain(issues: readonly z.core.$ZodIssue[], above: Path): { path: Path; wanted: string } {
  const isAboutRange = (issue: z.core.$ZodIssue): boolean =>
    issue.path.length > 0 ||
    (issue.code === 'invalid_type'
      ? issue.expected === 'int'
      : !['invalid_value', 'unrecognized_keys'].includes(issue.code))
  const issue = issues.find(isAboutRange) ?? issues[0]
  const path = [...above, ...(issue?.path ?? []).filter((part) => typeof part !== 'symbol')]
  if (issue?.code === 'invalid_union' && issue.errors.length > 0) return explain(issue.errors.flat(), path)
  const unit = issue && 'origin' in issue && issue.origin === 'array' ? ' in length' : ''
  if (issue?.code === 'too_big') return { path, wanted: `at most ${issue.maximum}${unit}` }
  if (issue?.code === 'too_small') {
    return { path, wanted: `${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}${unit}` }
  }
  if (issue?.code === 'invalid_type' && issue.expected === 'int') return { path, wanted: 'a whole number' }
  return { path, wanted: issue?.code === 'invalid_format' ? issue.message : 'a valid value' }
}
