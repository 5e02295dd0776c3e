import { createRequire } from 'node:module'
import type * as AstGrep from '@ast-grep/napi'
import { ECOSYSTEMS, ecosystemOf } from '../ecosystems/all'
import type { SyntaxNode } from '../ecosystems/ecosystem'

/** Larger files are generated, and would hold up every pane while they were read. */
const MAX_LENGTH = 512 * 1024

let loaded: typeof AstGrep | undefined

/** Native, and loaded only once there is something to parse. */
export function astGrep(): typeof AstGrep {
  if (loaded) return loaded
  const require = createRequire(import.meta.url)
  loaded = require('@ast-grep/napi') as typeof AstGrep
  const names = ECOSYSTEMS.flatMap(({ syntax }) => syntax.packagedGrammars)
  const grammars = names.map((name) => [name, require(`@ast-grep/lang-${name}`)] as const)
  loaded.registerDynamicLanguage(Object.fromEntries(grammars))
  return loaded
}

/** Where the parser gave up, or had to invent a token to go on. */
function firstError(root: AstGrep.SgNode): AstGrep.SgNode | null {
  const empty = root
    .findAll({ rule: { regex: '^$' } })
    .find((node) => node.parent() && (!node.isNamed() || /identifier/.test(String(node.kind()))))
  return root.find({ rule: { kind: 'ERROR' } }) ?? empty ?? null
}

/** Each fact about a node is a native call, which costs far more than parsing it, so only those that are read are fetched. */
class LazyNode implements SyntaxNode {
  readonly kind: string
  #range: AstGrep.Range | undefined
  #named: boolean | undefined
  #children: SyntaxNode[] | undefined

  constructor(private readonly node: AstGrep.SgNode) {
    this.kind = String(node.kind())
  }

  private get range(): AstGrep.Range {
    return (this.#range ??= this.node.range())
  }
  get named(): boolean {
    return (this.#named ??= this.node.isNamed())
  }
  get line(): number {
    return this.range.start.line + 1
  }
  get endLine(): number {
    return this.range.end.line + 1
  }
  get start(): number {
    return this.range.start.index
  }
  get end(): number {
    return this.range.end.index
  }
  get children(): SyntaxNode[] {
    // A bracket or an operator has none.
    return (this.#children ??= /^\W+$/.test(this.kind) ? [] : this.node.children().map((child) => new LazyNode(child)))
  }
}

export interface Parsed {
  /** Null when it parses. */
  errorLine: number | null
  tree(): SyntaxNode
}

/** None for a very large file. */
export const grammarsFor = (path: string, text: string): string[] =>
  text.length > MAX_LENGTH ? [] : (ecosystemOf(path)?.syntax.grammars(path) ?? [])

/** Null for a file with no grammar. */
export function parse(path: string, text: string): Parsed | null {
  let first: Parsed | null = null
  for (const grammar of grammarsFor(path, text)) {
    const root = astGrep().parse(grammar, text).root()
    const error = firstError(root)
    const parsed = { errorLine: error && error.range().start.line + 1, tree: () => new LazyNode(root) }
    if (!error) return parsed
    first ??= parsed
  }
  return first
}
