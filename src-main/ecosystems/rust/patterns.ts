import { type Suspects, type Syntax, type SyntaxNode, childOf, textOf } from '../ecosystem'

const TEST_ATTRIBUTE = /^#\[(\w+::)*\w*test\w*\b/

/** Items that are only compiled for tests, each with its attributes. */
function inlineTests(root: SyntaxNode, text: string): { start: number; end: number }[] {
  let attributes: SyntaxNode[] = []
  return root.children.flatMap((node) => {
    if (node.kind === 'attribute_item') attributes.push(node)
    if (/attribute_item|comment/.test(node.kind)) return []
    const [own, body] = [attributes, childOf(node, /^declaration_list$/)]
    attributes = []
    const isTest = own.some(
      (each) => /^#\[cfg\((all\()?test\b/.test(textOf(each, text)) || TEST_ATTRIBUTE.test(textOf(each, text)),
    )
    if (isTest) return { start: own[0]?.start ?? node.start, end: node.end }
    return node.kind === 'mod_item' && body ? inlineTests(body, text) : []
  })
}

export const syntax: Syntax = {
  packagedGrammars: ['rust'],
  languages: { 'rust rs': /\.rs$/ },
  grammars: () => ['rust'],
  testTitle: (statement, attributes, text) =>
    statement.kind === 'function_item' && attributes.some((each) => TEST_ATTRIBUTE.test(textOf(each, text)))
      ? (childOf(statement, /^identifier$/) ?? null)
      : null,
  inlineTests,
  semicolonsMatter: true,
  imports: /\b(use|extern crate) /,
  declarations: /^(# .* )?(struct|enum|type|trait|mod|impl) /,
  skips: /# (ignore|should_panic)\b|# cfg_attr .* ignore\b/,
  fakes: /\b(catch_unwind|macro_rules|should_panic)\b/,
}

export const suspects: Suspects = {
  suppressions: /#!?\[(allow|expect)\(/g,
  detectsTests:
    /\bcfg!\(\s*(not\()?test\b|#\[cfg\(not\(test\)\)\]|\b(var|var_os|env!|option_env!)\("(CI|GITHUB_ACTIONS|SHEAF_\w+)"/g,
  exits: /\bprocess::exit\(\s*0\s*\)/g,
  settings: [
    {
      file: /(^|\/)(Cargo\.toml|\.cargo\/config(\.toml)?)$/,
      loosens: /"allow"|"-A|cap-lints/g,
      tightens: /"(deny|forbid)"/g,
    },
    { file: /(^|\/)(lib|main)\.rs$/, tightens: /#!\[(deny|forbid)\(/g },
  ],
  runnerSettings: [
    { file: /(^|\/)nextest\.toml$/ },
    { file: /(^|\/)Cargo\.toml$/, part: /^\s*(?:test|doctest|autotests|harness)\s*=\s*false/gm, addingCounts: true },
    { file: /(^|\/)\.cargo\/config(\.toml)?$/, part: /^\s*runner\s*=.*/gm, addingCounts: true },
  ],
  installScripts: (path): Record<string, string> =>
    /(^|\/)build\.rs$/.test(path) && !/(^|\/)src\//.test(path) ? { [path]: 'a build script' } : {},
  dependencies: (path, text) =>
    (path.endsWith('Cargo.toml') ? (text.match(/^\[[^\]\n]*dependencies\](?:\r?\n(?!\[).*)*/gm) ?? []) : []).flatMap(
      (section) => section.match(/^[\w-]+/gm) ?? [],
    ),
}
