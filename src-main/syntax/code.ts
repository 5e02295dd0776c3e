import type { Code, Excerpt, Piece } from '../core/patterns/code'
import { tokenize } from '../core/patterns/tokens'
import { ecosystemOf } from '../ecosystems/all'
import type { SyntaxNode } from '../ecosystems/ecosystem'
import { ARGUMENTS, BLOCK, INTERPOLATION, STRING } from './kinds'
import { parse } from './parse'

// A file as a syntax tree from which all that a formatter may change is left out.

/** A longer table or piece of markup holds separate changes, as a block does. */
const LONGEST_STATEMENT = 20
/** Generated code, on which the trees would cost more than they tell. */
const LONGEST_EXCERPT = 20_000
const LIST_OF_STATEMENTS = /_(body|case|block|default|group)$|^import_(spec_)?list$/
const PLAIN_QUOTES = /^([a-z]*)(['"])(?!\2\2)(.*)\2$/i
const TEXT_OF_A_STRING = /^string_(fragment|content)$/
/** Where an expression needs no brackets, whatever it is. */
const STANDS_ALONE = /_statement$|^(variable_declarator|assignment|pair|keyword_argument|arguments|argument_list)$/
/** In these a last comma makes a tuple. */
const TUPLE = /^(tuple\w*|subscript|expression_list|pattern_list|expression_statement)$/

const isBlock = ({ kind }: SyntaxNode): boolean => BLOCK.test(kind) || LIST_OF_STATEMENTS.test(kind)
const isComment = ({ kind }: SyntaxNode): boolean => kind.includes('comment')
const isText = ({ kind, children }: SyntaxNode): boolean =>
  TEXT_OF_A_STRING.test(kind) || (STRING.test(kind) && !children.some((child) => INTERPOLATION.test(child.kind)))

const token = (id: string): Piece => ({ id, kind: '', isCall: false, parts: [] })

function pieceOf(kind: string, parts: Piece[], isCall = false): Piece[] {
  return parts.length <= 1 ? parts : [{ id: `\0${parts.map(({ id }) => id).join('\x01')}\x02`, kind, isCall, parts }]
}

/** The children that reach into a stretch of the text. */
function childrenWithin({ children }: SyntaxNode, from: number, to: number): SyntaxNode[] {
  const firstWhere = (holds: (child: SyntaxNode) => boolean): number => {
    let [low, high] = [0, children.length]
    while (low < high) {
      const middle = (low + high) >> 1
      if (holds(children[middle] as SyntaxNode)) high = middle
      else low = middle + 1
    }
    return low
  }
  return children.slice(
    firstWhere(({ end }) => end > from),
    firstWhere(({ start }) => start >= to),
  )
}

/** The signs among a node's children that a formatter adds or takes away. */
function optionalSigns(node: SyntaxNode, parent: SyntaxNode | null): SyntaxNode[] {
  const own = node.children.filter((child) => !isComment(child))
  const named = own.filter((child) => child.named)
  const [item, comma, closing] = own.slice(-3)
  if (comma?.kind === ',' && item?.named && /^[)\]}>]$/.test(closing?.kind ?? ''))
    return TUPLE.test(node.kind) && named.length === 1 ? [] : [comma]
  const isLoneParameter = parent?.kind === 'arrow_function' && node.kind === 'formal_parameters' && own.length === 3
  const isNeedless =
    node.kind === 'parenthesized_expression' &&
    !/sequence/.test(named[0]?.kind ?? '') &&
    (STANDS_ALONE.test(parent?.kind ?? '') || parent?.kind === 'arrow_function')
  return isLoneParameter || isNeedless ? own.filter((child) => !child.named) : []
}

function stringTokens(node: SyntaxNode, written: string): Piece[] {
  const [, prefix, , inside] = (node.kind === 'string' && PLAIN_QUOTES.exec(written)) || []
  if (inside === undefined) return [token(/^(["'`]).*\1$/.test(written) ? written : `\`${written}\``)]
  return [
    ...(prefix ? [prefix] : []),
    `'${inside.replace(/\\(.)/g, (all: string, sign: string) => (/['"]/.test(sign) ? sign : all))}'`,
  ].map(token)
}

function excerptOf(root: SyntaxNode, text: string, from: number, to: number, semicolonsMatter: boolean): Excerpt {
  const depths: number[] = []
  const between = (start: number, end: number): string => text.slice(Math.max(start, from), Math.min(end, to))
  const words = (start: number, end: number): Piece[] => tokenize([between(start, end)]).map(token)

  function read(node: SyntaxNode, parent: SyntaxNode | null, depth: number): Piece[] {
    if (isText(node)) return pieceOf(node.kind, stringTokens(node, between(node.start, node.end)))
    if (node.children.length === 0 || isComment(node)) return pieceOf('words', words(node.start, node.end))
    const holdsStatements = isBlock(node)
    const optional = holdsStatements && node.children.length > LONGEST_STATEMENT ? [] : optionalSigns(node, parent)
    const endsStatement = (child: SyntaxNode): boolean =>
      child.kind === ';' &&
      !semicolonsMatter &&
      (holdsStatements || (child === node.children.at(-1) && parent?.kind !== 'for_statement'))
    const parts: Piece[] = []
    let [end, followsStatement] = [node.start, false]
    for (const child of childrenWithin(node, from, to)) {
      // Some grammars give a keyword no node.
      parts.push(...words(end, child.start))
      end = child.end
      if (optional.includes(child) || endsStatement(child)) continue
      const isStatement = holdsStatements && child.named && !isComment(child)
      if (isStatement && followsStatement) parts.push(token(';'))
      if (isStatement && child.start >= from && !isBlock(child)) depths.push(depth)
      followsStatement ||= isStatement
      parts.push(...read(child, node, depth + Number(isBlock(child) && !holdsStatements)))
    }
    parts.push(...words(end, node.end))
    return pieceOf(node.kind, parts, !holdsStatements && node.children.some(({ kind }) => ARGUMENTS.test(kind)))
  }

  const [tree = token('')] = to - from > LONGEST_EXCERPT ? pieceOf('words', words(from, to)) : read(root, null, 0)
  return { tree, depths }
}

function breaksAt(node: SyntaxNode, offset: number, line: number): boolean {
  const [inner] = childrenWithin(node, offset, offset)
  if (inner) return isText(inner) || isComment(inner) || breaksAt(inner, offset, line)
  if (isBlock(node) || node.children.length === 0 || node.endLine - node.line > LONGEST_STATEMENT) return true
  // Where indentation makes the blocks, their edges lie outside them.
  return node.children.some((child) => isBlock(child) && (child.line === line + 1 || child.endLine === line))
}

export function readCode(path: string, text: string): Code | null {
  const parsed = parse(path, text)
  if (!parsed || parsed.errorLine !== null) return null
  const root = parsed.tree()
  const starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)]
  const offsetOf = (line: number): number => starts[line] ?? text.length
  const { semicolonsMatter = false } = ecosystemOf(path)?.syntax ?? {}
  return {
    breaksAt: (line) => breaksAt(root, offsetOf(line), line),
    excerpt: (start, end) => excerptOf(root, text, offsetOf(start), offsetOf(end), semicolonsMatter),
  }
}
