import type { Formatter } from '../../contract/plan'
import type { Command } from '../../contract/steps'
import { joinPath } from '../../core/plan/globs'
import { type Table, table } from '../manifests'
import type { Tree } from '../tree'
import { type Manager, runScript } from './managers'
import { scriptOf } from './runners'

export const LINT_SCRIPTS = [
  ['lint', 'test:lint', 'test:eslint', 'eslint'],
  ['typecheck', 'type-check', 'check-types', 'check:types', 'test:types', 'tsc'],
]
const PRETTIER_FILES = /^(\.prettierrc(\.\w+)?|prettier\.config\.\w+)$/
const DELEGATES = /\b(turbo|lerna|nx|workspaces?|recursive|filter)\b|\s-(r|ws|F)\b|--(fix|write)\b/

/** The root's own type check and lint, where the packages have none. */
export function wideChecks(root: string, manifest: Table, members: readonly Table[], manager: Manager): Command[] {
  return LINT_SCRIPTS.flatMap((names) => {
    const name = names.find((each) => scriptOf(manifest, each))
    const isOwn = name !== undefined && !DELEGATES.test(scriptOf(manifest, name) ?? '')
    return isOwn && !members.every((member) => names.some((each) => scriptOf(member, each)))
      ? runScript(manager, name, [root])
      : []
  })
}

export function formattersOf(tree: Tree, root: string, manifest: Table, { exec }: Manager): Formatter[] {
  const installed = { ...table(manifest.dependencies), ...table(manifest.devDependencies) }
  const scripts = JSON.stringify([manifest.scripts, manifest['lint-staged']])
  const has = (pattern: RegExp): boolean =>
    tree.files.some(
      (path) =>
        path.length < root.length + 30 &&
        path.startsWith(joinPath(root, '')) &&
        pattern.test(path.slice(joinPath(root, '').length)),
    )
  const formatter = (command: string): Formatter[] => [
    {
      dir: root,
      command: `${exec} ${command} {files}`,
      files: '\\.([cm]?[jt]sx?|vue|svelte|s?css|less|mdx?|json|ya?ml|html)$',
      detected: true,
    },
  ]
  if (
    'prettier' in installed &&
    (manifest.prettier !== undefined || scripts.includes('prettier') || has(PRETTIER_FILES))
  )
    return formatter('prettier --write --ignore-unknown')
  return '@biomejs/biome' in installed && has(/^biome\.jsonc?$/)
    ? formatter('biome format --write --no-errors-on-unmatched')
    : []
}
