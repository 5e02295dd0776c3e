import { type Node, type Pair, Scalar, YAMLMap, YAMLSeq, isAlias, isMap, isNode, isScalar, isSeq, visit } from 'yaml'
import { foldKey } from '../core/plan/suggest'
import { parseYaml } from './front-matter'
import { splitSpec } from './text'

/** Null and undefined remove a key. */
export type Values = Record<string, unknown>

export interface SpecEditor {
  set(values: Values): void
  /** `id` is the key as it stands in the spec. The entry is made if it is missing, and stays even when empty. */
  setSlice(id: string, values: Values): void
  copySlice(from: string, to: string): void
  removeSlice(id: string): void
  keysOf(id: string): string[]
  text(body?: string): string
}

const keyOf = ({ key }: Pair): string => String(isScalar(key) ? key.value : key).trim()

function textNode(value: string): Scalar {
  const node = new Scalar(value)
  const isPlain =
    /^[A-Za-z]/.test(value) && !/[\\*]/.test(value) && !/^(true|false|yes|no|on|off|none|null)$/i.test(value)
  // The reader takes a no-break space at the start of a line for indentation.
  if (value.includes('\u00a0')) node.type = 'QUOTE_DOUBLE'
  else node.type = value.includes('\n') ? 'BLOCK_LITERAL' : isPlain ? 'PLAIN' : 'QUOTE_SINGLE'
  return node
}

function toNode(value: unknown): Node {
  if (typeof value === 'string') return textNode(value)
  if (typeof value !== 'object' || value === null) return new Scalar(JSON.stringify(value))
  const node = Array.isArray(value) ? new YAMLSeq() : new YAMLMap()
  for (const [key, item] of Object.entries<unknown>({ ...value })) {
    if (item === null || item === undefined) continue
    if (isSeq(node)) node.add(toNode(item))
    else node.set(textNode(key), toNode(item))
  }
  node.flow = JSON.stringify(value).length < 80
  return node
}

function commentsIn(...nodes: unknown[]): string[] {
  const comments: string[] = []
  for (const node of nodes.filter(isNode)) {
    visit(node, { Node: (_key, { commentBefore, comment }) => void comments.push(commentBefore ?? '', comment ?? '') })
  }
  return comments.filter(Boolean)
}

const joined = (...comments: (string | null | undefined)[]): string | null =>
  comments.filter(Boolean).join('\n') || null

/** The library puts a blank line above closing comments, which stays only if the person had one there. */
function withEndingOf(original: string, yaml: string): string {
  const ending = (text: string): number =>
    text.split('\n').findLastIndex((line, at, all) => at < all.length - 1 && !line.startsWith('#'))
  const lines = yaml.split('\n')
  if (original.split('\n')[ending(original)]?.trim() && lines[ending(yaml)] === '') lines.splice(ending(yaml), 1)
  return lines.join('\n')
}

/** Edits the front matter of a spec that `readSpec` accepts. Comments stay, also those of what is removed. */
export function openSpec(saved: string, path: string): SpecEditor {
  const parts = splitSpec(saved, path)
  // With every value read as text, a commit id such as 0123e45 is written back as it was.
  const { document } = parseYaml(parts, path, 'failsafe')
  // `{ a, b }` has keys with no value, which that schema cannot write.
  visit(document, { Pair: (_key, pair) => void (pair.value ??= new Scalar('')) })
  const root = isMap(document.contents) ? document.contents : new YAMLMap()
  if (root !== document.contents) {
    document.commentBefore = joined(document.commentBefore, ...commentsIn(document.contents), document.comment)
    document.comment = null
    document.contents = root
  }

  /** Gives aliases of anything in this node their own copy, so that they do not change with it. */
  function detach(node: unknown): void {
    const inside = new Set<Node>()
    if (isNode(node)) visit(node, { Value: (_key, inner) => void inside.add(inner) })
    visit(document, {
      Alias(_key, alias) {
        const target = alias.resolve(document)
        return target && inside.has(target) ? copyOf(target, alias) : undefined
      },
    })
  }

  function copyOf(target: Node, { comment, commentBefore }: Node): Node {
    const copy = target.clone() as Node
    visit(copy, {
      Value: (_key, inner) => void Object.assign(inner, { anchor: undefined, comment: null, commentBefore: null }),
    })
    return Object.assign(copy, { comment, commentBefore })
  }

  function remove(map: YAMLMap, pair: Pair | undefined): void {
    if (!pair) return
    detach(pair.value)
    const at = map.items.indexOf(pair)
    map.items.splice(at, 1)
    const next = map.items[at]?.key
    const comments = commentsIn(pair.key, pair.value)
    if (isNode(next)) next.commentBefore = joined(...comments, next.commentBefore)
    else map.comment = joined(...comments, map.comment)
  }

  function put(map: YAMLMap, pair: Pair | undefined, key: string, node: Node): void {
    if (!pair) return map.set(textNode(key), node)
    detach(pair.value)
    const comments = commentsIn(pair.value)
    const fitsOnLine =
      comments.length === 1 && (isScalar(node) ? node.type !== 'BLOCK_LITERAL' : !isAlias(node) && node.flow)
    if (fitsOnLine) node.comment = comments[0]
    else if (isNode(pair.key)) pair.key.commentBefore = joined(pair.key.commentBefore, ...comments)
    pair.value = node
  }

  const setting = (map: YAMLMap, key: string) => map.items.find((pair) => foldKey(keyOf(pair)) === foldKey(key))
  const entry = (map: YAMLMap, id: string) => map.items.find((pair) => keyOf(pair) === id)

  function setAll(map: YAMLMap, values: Values): void {
    for (const [key, value] of Object.entries(values)) {
      if (value === null || value === undefined) remove(map, setting(map, key))
      else put(map, setting(map, key), key, toNode(value))
    }
    if (map !== root && map.flow && JSON.stringify(map).length > 100) map.flow = false
  }

  function mapAt(parent: YAMLMap, pair: Pair | undefined, key: string): YAMLMap {
    const target = isAlias(pair?.value) ? pair.value.resolve(document) : undefined
    if (pair && target && isNode(pair.value)) pair.value = copyOf(target, pair.value)
    if (isMap(pair?.value)) return pair.value
    const map = new YAMLMap()
    put(parent, pair, key, map)
    return map
  }

  const slices = (): YAMLMap => mapAt(root, setting(root, 'slices'), 'slices')

  return {
    set: (values) => setAll(root, values),
    setSlice(id, values) {
      const all = slices()
      if (!entry(all, id)) all.flow = false
      const map = mapAt(all, entry(all, id), id)
      detach(map)
      setAll(map, values)
    },
    copySlice(from, to) {
      const source = mapAt(slices(), entry(slices(), from), from)
      slices().set(textNode(to), copyOf(source, new YAMLMap()))
    },
    removeSlice: (id) => remove(slices(), entry(slices(), id)),
    keysOf(id) {
      const map = entry(slices(), id)?.value
      return isMap(map) ? map.items.map(keyOf) : []
    },
    text(body = parts.body) {
      const empty = setting(root, 'slices')
      if (isMap(empty?.value) && empty.value.items.length === 0) remove(root, empty)
      const comments = joined(document.commentBefore, ...commentsIn(root), document.comment)
      const yaml =
        root.items.length > 0
          ? withEndingOf(parts.frontMatter ?? '', document.toString({ lineWidth: 0, doubleQuotedAsJSON: true }))
          : comments && `${comments.replace(/^(?=.)/gm, '#')}\n`
      const whole = yaml ? `---\n${yaml}---\n${body}` : body
      return saved.includes('\r\n') ? whole.replaceAll('\n', '\r\n') : whole
    },
  }
}
