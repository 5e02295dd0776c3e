import { surplus } from '../core/plan/lists'
import { ecosystemOf } from '../ecosystems/all'
import { type SyntaxNode, textOf } from '../ecosystems/ecosystem'
import { ARGUMENTS, BLOCK, INTERPOLATION, STRING } from './kinds'
import { parse } from './parse'

// A file as a flat list of statements, each with its own tokens and without its layout.

export interface Token {
  text: string
  role: 'name' | 'value' | 'sign'
  /** The calls among whose arguments it stands, outermost first. */
  calls: readonly string[]
  /** Arguments or parameters follow it. */
  called?: true
}

export interface TestCase {
  name: string
  path: string
  /** Its heading first. */
  statements: Statement[]
}

export interface Statement {
  path: string
  kind: string
  /** Without those of the statements inside it. */
  tokens: Token[]
  /** The lines on which those tokens stand. */
  lines: number[]
  /** The conditions, loops and functions around it, within its test if it has one. */
  nesting: string
  test: TestCase | null
  parent: Statement | null
  /** The names that it binds. */
  declares: string[]
  /** The fields, keys and types that it names. */
  defines: string[]
  /** The parameters that its functions require, and the kinds of the arguments in its calls. */
  shapes: { callee: string; shape: string; size: number }[]
  /** Its first lines, as written. */
  source: string
}

const CONTROL =
  /^(if|else|elif|for|while|do|try|catch|except|finally|switch|match|when|with|loop)_|^(arrow_function|function_expression|func_literal|lambda|closure_expression|function_declaration|function_definition|function_item|method_\w+)/
const FUNCTION = /function|lambda|closure|func_literal/
const PARAMETERS = /^(formal_parameters|parameters|parameter_list|function_value_parameters)$/
const OPTIONAL = /^(assignment_pattern|optional_parameter|(typed_)?default_parameter)$/
const DEFINING =
  /^(pair|keyword_argument|shorthand_property_identifier|export_specifier|type_spec|method_elem|enum_\w+|\w+_(item|declaration|definition|signature))$/
const VALUE = /^(number|integer|float|true|false|none|null|nil|undefined|\w+_literal|jsx_text)$/
const BINDING =
  /^(variable_declarator|variable_declaration|assignment|assignment_expression|short_var_declaration|var_spec|const_spec|let_declaration|const_item|static_item|(function|class|method)_(declaration|definition|item))$/
/** Says how a thing is spelt or stored, and nothing about what is expected of it. */
const NOISE = /^(\$\{|=>|->|\?|&|await|async|const|let|var|val|final|mut|new|function|export|pub|throws|suspend)$/
const PUNCTUATION = /^[,;:()[\]{}]$/
const TYPES = /^type_(annotation|arguments|parameters)$/
const SHOWN_LINES = 6

const leavesOf = (node: SyntaxNode): SyntaxNode[] =>
  node.children.length === 0 ? [node] : node.children.flatMap(leavesOf)
const isName = ({ kind }: SyntaxNode): boolean => /identifier/.test(kind)

/** Without its quotes, which formatters change. */
function valueOf(node: SyntaxNode, text: string): string {
  const written = textOf(node, text)
  if (node.kind === 'regex' || !STRING.test(node.kind))
    return Number.isNaN(Number(written)) ? written.trim() : String(Number(written))
  return `"${written.replace(/^\w*#*("""|'''|["'`])([^]*)\1#*$/, '$2').replace(/\\(["'`])/g, '$1')}"`
}

function boundBy(node: SyntaxNode, text: string): string[] {
  const first = node.children.find(({ named }) => named)
  const isMember = node.kind.startsWith('assignment') && first && !/pattern|list/.test(first.kind)
  if (isMember)
    return leavesOf(first)
      .filter(isName)
      .slice(-1)
      .map((leaf) => textOf(leaf, text))
  const target = node.children.find(
    (child) => (isName(child) && !child.kind.startsWith('type_')) || /pattern|expression_list/.test(child.kind),
  )
  if (!target) return []
  return leavesOf(target)
    .filter(isName)
    .map((leaf) => textOf(leaf, text))
}

function shapeOf(list: SyntaxNode, text: string): { shape: string; size: number } {
  const parts = list.children.filter(({ named, kind }) => named && !kind.includes('comment'))
  if (ARGUMENTS.test(list.kind))
    return {
      shape: parts.map(({ kind }) => (/object|keyword|composite|struct/.test(kind) ? kind : '_')).join(),
      size: parts.length,
    }
  const required = parts.filter((part) => !OPTIONAL.test(part.kind) && !part.children.some(({ kind }) => kind === '='))
  return {
    shape: `(${required.map((part) => textOf(part, text).replace(/\s|,(?=\s*\})/g, '')).join()})`,
    size: required.length,
  }
}

/** The statements in these top-level nodes of a file. */
function statementsAmong(path: string, text: string, nodes: readonly SyntaxNode[]): Statement[] {
  const syntax = ecosystemOf(path)?.syntax
  const statements: Statement[] = []
  const titles = new Set<SyntaxNode>()

  function readBlock(block: readonly SyntaxNode[], nesting: string, parent: Statement | null): void {
    const test = parent?.test ?? null
    let attributes: SyntaxNode[] = []
    for (const node of block.filter(({ named, kind }) => named && !kind.includes('comment'))) {
      if (BLOCK.test(node.kind)) readBlock(node.children, nesting, parent)
      else if (node.kind === 'attribute_item') attributes.push(node)
      else {
        const title = test ? null : (syntax?.testTitle(node, attributes, text) ?? null)
        const own = title ? { name: textOf(title, text).replace(/^["'`]|["'`]$/g, ''), path, statements: [] } : test
        if (title) titles.add(title)
        const source = textOf(node, text).slice(0, 2000).split('\n').slice(0, SHOWN_LINES).join('\n')
        const statement: Statement = {
          path,
          kind: node.kind,
          tokens: [],
          lines: [],
          nesting: title ? '' : nesting,
          test: own,
          parent,
          declares: [],
          defines: [],
          shapes: [],
          source,
        }
        statements.push(statement)
        own?.statements.push(statement)
        for (const part of [...attributes, node]) read(part, statement, [], title ? null : statement.nesting)
        attributes = []
      }
    }
  }

  /** `nesting` is null in a test's heading, whose own function does not count. */
  function read(node: SyntaxNode, statement: Statement, calls: Token['calls'], nesting: string | null): void {
    const { kind, children } = node
    if (kind.includes('comment') || PUNCTUATION.test(kind) || TYPES.test(kind) || titles.has(node)) return
    if (BLOCK.test(kind)) return readBlock(children, nesting ?? '', statement)
    if (BINDING.test(kind) && nesting !== null) statement.declares.push(...boundBy(node, text))
    const named = DEFINING.test(kind)
      ? [node, ...children].filter((each) => isName(each) || (each === children[0] && STRING.test(each.kind)))
      : []
    statement.defines.push(...named.map((each) => textOf(each, text).replace(/['"]/g, '')))
    const isValue = STRING.test(kind)
      ? !children.some((child) => INTERPOLATION.test(child.kind))
      : VALUE.test(kind) && children.length === 0
    if (isValue || children.length === 0) {
      const role = isValue || /^string_(fragment|content)/.test(kind) ? 'value' : node.named ? 'name' : 'sign'
      const written = isValue ? valueOf(node, text) : textOf(node, text)
      if (written.trim() === '' || (role === 'sign' && NOISE.test(written)) || /^string_(start|end)|^`$/.test(kind))
        return
      statement.tokens.push({ text: written, role, calls })
      if (statement.lines.at(-1) !== node.line) statement.lines.push(node.line)
      return
    }
    const inner =
      nesting !== null && CONTROL.test(kind) ? `${nesting}/${FUNCTION.test(kind) ? 'function' : kind}` : nesting
    for (const child of children) {
      const isList = ARGUMENTS.test(child.kind) || PARAMETERS.test(child.kind)
      const callee =
        isList && !(calls.length > 0 && PARAMETERS.test(child.kind))
          ? statement.tokens.findLast(({ role }) => role === 'name')
          : undefined
      if (callee) {
        callee.called = true
        statement.shapes.push({ callee: callee.text, ...shapeOf(child, text) })
      }
      read(
        child,
        statement,
        callee ? [...calls, callee.text] : FUNCTION.test(kind) && !PARAMETERS.test(child.kind) ? [] : calls,
        inner,
      )
    }
  }

  readBlock(nodes, '', null)
  return statements
}

/** Null when the file's language has no grammar. */
export function statementsOf(path: string, text: string): Statement[] | null {
  const root = parse(path, text)?.tree()
  return root ? statementsAmong(path, text, root.children) : null
}

type Version = { path: string; text: string } | null

/** A file's top-level definitions and statements, each with the attributes above it. */
function partsOf(version: Version): { nodes: SyntaxNode[]; written: string }[] {
  const parts: ReturnType<typeof partsOf> = []
  let nodes: SyntaxNode[] = []
  for (const node of (version && parse(version.path, version.text)?.tree().children) ?? []) {
    nodes.push(node)
    if (node.kind === 'attribute_item' || node.kind.includes('comment')) continue
    parts.push({ nodes, written: version?.text.slice(nodes[0]?.start, node.end) ?? '' })
    nodes = []
  }
  return parts
}

/** The statements that only one version has. Reading them is slow, so parts that both share to the letter are passed over. */
export function differingStatements(before: Version, after: Version): { removed: Statement[]; added: Statement[] } {
  const [oldParts, newParts] = [partsOf(before), partsOf(after)]
  const read = (version: Version, own: typeof oldParts, others: typeof oldParts): Statement[] => {
    const nodes = surplus(own, others, ({ written }) => written).flatMap((part) => part.nodes)
    return version ? statementsAmong(version.path, version.text, nodes) : []
  }
  const [old, now] = [read(before, oldParts, newParts), read(after, newParts, oldParts)]
  return { removed: without(old, now), added: without(now, old) }
}

/** Its tokens on one line with every text emptied, for patterns that must not see inside texts. */
export const outlineOf = ({ tokens }: Statement): string =>
  tokens.map(({ text }) => (text.startsWith('"') ? '""' : text)).join(' ')

export const testsAmong = (statements: readonly Statement[]): TestCase[] => [
  ...new Set(statements.flatMap(({ test }) => test ?? [])),
]

const keyOf = ({ tokens, nesting, shapes }: Statement): string =>
  [nesting, ...tokens.map(({ text }) => text), ...shapes.map(({ shape }) => shape)].join(' ')

/** The statements that `others` has no twin for, counting repeats. */
export function without(statements: readonly Statement[], others: readonly Statement[]): Statement[] {
  return surplus(statements, others, keyOf)
}

export function fits(statement: Statement, pattern: 'imports' | 'declarations' | 'skips' | 'fakes'): boolean {
  return ecosystemOf(statement.path)?.syntax[pattern].test(outlineOf(statement)) ?? false
}

/** Whether running the program runs it. */
export const isExecutable = (statement: Statement): boolean =>
  statement.tokens.length > 0 && !fits(statement, 'imports') && !fits(statement, 'declarations')

/** It, and then the statements around it. */
export const lineageOf = (statement: Statement | null): Statement[] =>
  statement ? [statement, ...lineageOf(statement.parent)] : []

export const namesIn = ({ tokens }: Statement): string[] =>
  tokens.flatMap(({ role, text }) => (role === 'name' ? text : []))
