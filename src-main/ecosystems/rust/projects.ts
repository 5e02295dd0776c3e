import { parse as parseToml } from 'smol-toml'
import type { Warning } from '../../contract/plan'
import { shellQuote } from '../../contract/shell'
import type { Command } from '../../contract/steps'
import { isInside } from '../../core/ownership'
import { joinPath, lastName, nearest, relativeTo } from '../../core/plan/globs'
import type { Edge } from '../../core/plan/types'
import { type Project, type Table, list, partsOf, readManifests, runIn, table, text, texts } from '../manifests'
import { type Tree, filesByDir, isAside, memberTest, resolveIn } from '../tree'
import { featureReader } from './features'

const SECTIONS = {
  dependencies: false,
  'build-dependencies': false,
  build_dependencies: false,
  'dev-dependencies': true,
  dev_dependencies: true,
}

/** A test attribute, or a code block in a doc comment. */
const RUST_TEST = /#\[(?:\w+::)*\w*test\w*\b|#\[cfg\((?:all\()?test\b|^\s*\/\/[/!] ?```(?:rust)?\s*$/m

function edgesOf(dir: string, manifest: Table, root: string, workspace: Table): Edge[] {
  const patches = table(workspace, 'patch', 'crates-io')
  return [manifest, ...Object.values(table(manifest.target))].flatMap((scope) =>
    Object.entries(SECTIONS).flatMap(([section, soft]) =>
      Object.entries(table(scope, section)).flatMap(([name, written]) => {
        const inherits = table(written).workspace === true
        const source = inherits ? table(workspace, 'workspace', 'dependencies', name) : table(written)
        const path = text(source.path)
        if (path) return { dir: resolveIn(inherits ? root : dir, path), soft }
        const patched = source.git ? undefined : text(table(patches[text(source.package) ?? name]).path)
        return patched ? { dir: resolveIn(root, patched), soft } : []
      }),
    ),
  )
}

/** The listed crates and, as Cargo has it, every crate below the root that they reach by path. */
function membersOf(root: string, manifests: ReadonlyMap<string, Table>): Set<string> {
  const manifest = manifests.get(root) ?? {}
  const isCrate = (dir: string): boolean => manifests.get(dir)?.package !== undefined
  const members = new Set(isCrate(root) ? [root] : [])
  if (manifest.workspace === undefined) return members
  const globs = texts(table(manifest.workspace).members)
  const excluded = texts(table(manifest.workspace).exclude).map((path) => resolveIn(root, path))
  const isExcluded = (dir: string): boolean =>
    excluded.some((path) => isInside(path, dir)) && !globs.some((glob) => resolveIn(root, glob) === dir)
  const isListed = memberTest(root, globs)
  for (const dir of manifests.keys()) if (isCrate(dir) && isListed(dir) && !isExcluded(dir)) members.add(dir)
  for (const member of members) {
    for (const { dir } of edgesOf(member, manifests.get(member) ?? {}, root, { ...manifest, patch: undefined })) {
      if (isCrate(dir) && isInside(root, dir) && !isExcluded(dir)) members.add(dir)
    }
  }
  return members
}

async function testedCrates(tree: Tree, manifests: ReadonlyMap<string, Table>, crates: string[]): Promise<Set<string>> {
  const rust = tree.files.filter((path) => path.endsWith('.rs'))
  const sources = filesByDir(rust, [...manifests.keys()])
  const hasTestTarget = (dir: string): boolean =>
    list(manifests.get(dir)?.test).length > 0 ||
    (sources.get(dir) ?? []).some((path) => /^tests\/([^/]+|[^/]+\/main)\.rs$/.test(relativeTo(dir, path)))
  const unsure = crates.filter((dir) => !hasTestTarget(dir))
  const contents = await tree.read(unsure.flatMap((dir) => sources.get(dir) ?? []))
  const hasInlineTest = (dir: string) => sources.get(dir)?.some((path) => RUST_TEST.test(contents.get(path) ?? ''))
  return new Set(crates.filter((dir) => hasTestTarget(dir) || hasInlineTest(dir)))
}

export async function cargoProjects(tree: Tree, warnings: Warning[]): Promise<Project[]> {
  const manifests = await readManifests(tree, 'Cargo.toml', (source) => parseToml(source), warnings)
  if (manifests.size === 0) return []
  const workspaces = new Map([...manifests].filter(([, { workspace }]) => workspace).map(([dir]) => [dir, dir]))
  const isRoot = (dir: string): boolean => !isAside(dir) && (nearest(workspaces, dir) ?? dir) === dir
  const listed = [...manifests.keys()]
    .filter(isRoot)
    .map((root) => ({ root, members: [...membersOf(root, manifests)] }))
  const roots = listed.filter(
    ({ root }) => !listed.some((other) => other.root !== root && other.members.includes(root)),
  )
  const crates = roots.flatMap(({ members }) => members)
  const tested = await testedCrates(tree, manifests, crates)
  return roots.map(({ root, members }) => {
    const lockfile = joinPath(root, 'Cargo.lock')
    const cargo = (command: string): Command[] => runIn(root, `cargo ${command}`)
    const suite = cargo('test --no-fail-fast --workspace')
    const workspace = manifests.get(root) ?? {}
    const featuresOf = featureReader(
      members.map((dir) => manifests.get(dir) ?? {}),
      workspace,
    )
    const edition = [
      table(workspace, 'workspace', 'package'),
      ...members.map((dir) => table(manifests.get(dir), 'package')),
    ]
      .map((each) => text(each.edition))
      .find((year) => /^\d+$/.test(year ?? ''))
    return {
      format: [{ dir: root, command: `rustfmt --edition ${edition ?? 2015} {files}`, files: '\\.rs$', detected: true }],
      packages: members.map((dir) => {
        const manifest = manifests.get(dir) ?? {}
        const name = text(table(manifest.package).name) ?? lastName(dir)
        // By path, since `-p name` is ambiguous once the crate's published version is in the lockfile too.
        const crate = dir === root ? '' : ` --manifest-path ${shellQuote(`./${relativeTo(root, dir)}/Cargo.toml`)}`
        const features = featuresOf(manifest)
        const flags = features.length > 0 ? ` --features ${shellQuote(features.join(','))}` : ''
        const own = isInside(root, dir)
          ? (verb: string) => cargo(verb + crate + flags)
          : (verb: string) => runIn(dir, `cargo ${verb}`)
        const verify = own(
          dir === root && members.length > 1 ? `test --no-fail-fast -p ${shellQuote(name)}` : 'test --no-fail-fast',
        )
        return {
          name,
          dir,
          edges: edgesOf(dir, manifest, root, manifests.get(root) ?? {}),
          // `cargo test` builds what it needs.
          build: [],
          lint: [],
          verify: partsOf(suite, verify),
          testsUnseen: !tested.has(dir),
        }
      }),
      suite: members.some((dir) => tested.has(dir)) ? suite : [],
      lockfiles: tree.has(lockfile)
        ? [{ path: lockfile, regenerate: { dir: root, command: 'cargo update --workspace' } }]
        : [],
    }
  })
}
