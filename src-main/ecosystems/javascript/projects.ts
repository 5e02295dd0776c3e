import { parse as parseYaml } from 'yaml'
import type { Warning } from '../../contract/plan'
import type { Command } from '../../contract/steps'
import { isInside } from '../../core/ownership'
import { joinPath, lastName, relativeTo } from '../../core/plan/globs'
import { postOrder } from '../../core/plan/graph'
import type { Edge } from '../../core/plan/types'
import {
  type FoundPackage,
  type Project,
  type Table,
  partsOf,
  readManifests,
  runIn,
  table,
  text,
  texts,
} from '../manifests'
import { testsByPackage } from '../outside-tests'
import { type Tree, filesByDir, isAside, memberTest, resolveIn } from '../tree'
import { type Linking, edgeReader } from './edges'
import { importedEdges, installEdges, lockedEdges, packagesImportedBy } from './imports'
import { type Manager, managerOf, runScript } from './managers'
import { findsItsOwnTests, isJsTest, rootRunner, scriptBehind, scriptOf, testScriptOf } from './runners'
import { LINT_SCRIPTS, formattersOf, wideChecks } from './root-tools'
import { type NxProject, nxEdges, nxProjects, nxRun, turboPrerequisites } from './task-runners'

interface Root {
  dir: string
  manifest: Table
  pnpm: Table
  /** Just the root itself when it is no workspace. */
  members: Map<string, Table>
  isWorkspace: boolean
  nx: Map<string, NxProject>
}

/** Signs that a script at the root also runs the tests of the packages. */
const FANS_OUT =
  /\b(workspaces?|turbo|lerna|nx|wireit|moon|rush|jest|vitest|packages|recursive|filter)\b|\s-(r|ws|F)\b|--test$/

async function linkingOf(tree: Tree, { dir, manifest, pnpm }: Root, manager: Manager): Promise<Linking> {
  const catalogs = { default: pnpm.catalog, ...table(pnpm.catalogs) }
  const overrides = {
    ...table(manifest.resolutions),
    ...table(manifest, 'pnpm', 'overrides'),
    ...table(pnpm.overrides),
  }
  if (manager.name !== 'pnpm') return { byVersion: true, overrides, catalogs }
  const [npmrc, lockfile] = [joinPath(dir, '.npmrc'), joinPath(dir, 'pnpm-lock.yaml')]
  const files = await tree.read([npmrc, lockfile])
  const setting =
    pnpm.linkWorkspacePackages ?? /^link-workspace-packages\s*=\s*(\w+)/m.exec(files.get(npmrc) ?? '')?.[1]
  const major =
    /^pnpm@(\d+)/.exec(text(manifest.packageManager) ?? '') ??
    /^lockfileVersion: '?(\d+)/m.exec(files.get(lockfile) ?? '')
  // Since version 9, pnpm links only `workspace:` ranges unless it is told otherwise.
  const byVersion = setting === undefined ? Number(major?.[1] ?? 0) < 9 : setting !== false && setting !== 'false'
  return { byVersion, overrides, catalogs }
}

/** Builds packages after those they depend on, since tests often run against a dependency's build output. */
function builder(
  tree: Tree,
  root: Root,
  manager: Manager,
  edges: ReadonlyMap<string, Edge[]>,
  prerequisites: readonly string[],
) {
  const needs = (dir: string, soft: boolean): string[] =>
    edges.get(dir)?.flatMap((edge) => (root.members.has(edge.dir) && (soft || !edge.soft) ? edge.dir : [])) ?? []
  const all = postOrder(
    postOrder(root.members.keys(), (dir) => needs(dir, true)),
    (dir) => needs(dir, false),
  )
  const scriptFor = (manifest: Table = {}) => ['build', 'compile'].find((name) => scriptOf(manifest, name))
  const built = all.flatMap((dir) => {
    const manifest = root.members.get(dir) ?? {}
    return [...prerequisites.filter((name) => scriptOf(manifest, name)), ...texts(scriptFor(manifest))].map(
      (script) => ({ dir, script }),
    )
  })
  const lacksEntry = (dir: string): boolean => {
    const entry = text(root.members.get(dir)?.main) ?? ''
    return /^(\.\/)?(dist|lib|build|out)\//.test(entry) && !tree.has(resolveIn(dir, entry))
  }
  const rootScript = scriptFor(root.manifest)
  const builtByRoot = all.filter((dir) => !scriptFor(root.members.get(dir)) && lacksEntry(dir))
  const direct = new Map(all.map((dir) => [dir, needs(dir, true)]))
  return (dirs: readonly string[]): Command[] => {
    const needed = new Set(dirs)
    for (const dir of needed) for (const next of direct.get(dir) ?? []) needed.add(next)
    if (rootScript && builtByRoot.some((dir) => needed.has(dir))) return runScript(manager, rootScript, [root.dir])
    return built.flatMap(({ dir, script }) => (needed.has(dir) ? runScript(manager, script, [dir]) : []))
  }
}

async function projectOf(
  tree: Tree,
  root: Root,
  testsIn: Map<string | undefined, string[]>,
  all: Map<string, Table>,
): Promise<Project> {
  const manager = managerOf(tree, root.dir, root.manifest)
  const linking = await linkingOf(tree, root, manager)
  const edgesOf = edgeReader(root.dir, root.isWorkspace ? root.members : all, linking)
  const imported = await importedEdges(tree, root.dir, root.members)
  const locked = lockedEdges(
    root.dir,
    manager.name === 'pnpm' && manager.lockfile
      ? ((await tree.read([manager.lockfile])).get(manager.lockfile) ?? '')
      : '',
  )
  const runAtInstall = installEdges(root.dir, root.manifest, root.members)
  const edges = new Map(
    [...root.members].map(([dir, manifest]) => [
      dir,
      [
        ...edgesOf(dir, manifest),
        ...(locked.get(dir) ?? []),
        ...(imported.get(dir) ?? []),
        ...nxEdges(root.nx.get(dir), root.nx),
        ...runAtInstall.filter((edge) => edge.dir !== dir),
      ],
    ]),
  )
  const build = builder(tree, root, manager, edges, await turboPrerequisites(tree, root.dir))
  const byNx = (dir: string, ...targets: string[]): Command[] => nxRun(manager, root.dir, root.nx.get(dir), ...targets)
  const runner = rootRunner(root.manifest, manager)
  const atRoot = (command: string | null | undefined): Command[] => runIn(root.dir, command)
  const local = (paths: readonly string[] = []): string[] => paths.map((path) => relativeTo(root.dir, path))

  const scripts = new Map<string, string>()
  for (const [dir, manifest] of root.members) {
    const name = testScriptOf(manifest)
    if (name && (testsIn.has(dir) || !findsItsOwnTests(scriptOf(manifest, name) ?? ''))) scripts.set(dir, name)
  }
  const named = [...root.members].map(([dir, manifest]) => ({
    dir,
    manifest,
    name: text(manifest.name) ?? root.nx.get(dir)?.name ?? lastName(dir === '.' ? 'root' : dir),
  }))
  const loose = root.members.has(root.dir) ? [] : (testsIn.get(root.dir) ?? [])
  const outside = testsByPackage(local(loose), runner ? named : [])
  const rootScript = testScriptOf(root.manifest)
  const whole =
    rootScript && runner?.isWholeIn(scriptBehind(root.manifest, rootScript))
      ? runScript(manager, rootScript, [root.dir])
      : []
  const shared = outside.get(undefined)?.files ?? []
  const rootVerify = runner
    ? atRoot(runner.command(null, [], shared))
    : loose.length > 0 && rootScript
      ? runScript(manager, rootScript, [root.dir])
      : []
  const sharedPaths = shared.map((path) => joinPath(root.dir, path))
  const reachedByRoot = new Set(
    postOrder(await packagesImportedBy(tree, sharedPaths, root.members), (dir) =>
      (edges.get(dir) ?? []).flatMap((edge) => (edge.soft ? [] : edge.dir)),
    ),
  )

  const packages = named.map(({ dir, manifest, name }): FoundPackage => {
    const script = scripts.get(dir)
    const others = outside.get(dir)
    const nxTest = script ? [] : byNx(dir, 'test')
    const byRunner =
      nxTest.length > 0
        ? null
        : dir === root.dir
          ? !script && testsIn.has(dir) && runner?.all
          : runner?.command(relativeTo(root.dir, dir), script ? [] : local(testsIn.get(dir)), others?.files ?? [])
    const ownScript = testScriptOf(manifest)
    const hasOwn = Boolean(script || byRunner) || nxTest.length > 0
    const byRoot = !hasOwn && reachedByRoot.has(dir) ? rootVerify : []
    const testsUnseen = !hasOwn && byRoot.length === 0
    // With --passWithNoTests, not every runner says that it found none.
    const kept = testsUnseen && !scriptOf(manifest, ownScript ?? '')?.includes('--passWithNoTests') ? ownScript : script
    const future = ownScript || dir === root.dir ? null : runner?.future(relativeTo(root.dir, dir))
    const lints = LINT_SCRIPTS.flatMap((names) => names.find((lint) => scriptOf(manifest, lint)) ?? [])
    return {
      name,
      dir,
      edges: edges.get(dir) ?? [],
      build: [...build([dir]), ...(scriptOf(manifest, 'build') ? [] : byNx(dir, 'build'))],
      lint:
        lints.length > 0 ? lints.flatMap((lint) => runScript(manager, lint, [dir])) : byNx(dir, 'lint', 'typecheck'),
      verify: [
        ...(kept ? runScript(manager, kept, [dir]) : []),
        ...nxTest,
        ...partsOf(whole, atRoot(byRunner || null)),
        ...byRoot,
      ],
      testsUnseen,
      outsideTests: others?.places.map((place) => joinPath(root.dir, place)),
      futureVerify: future
        ? [{ ...future, dir: joinPath(root.dir, future.dir) }]
        : runScript(manager, ownScript ?? 'test', [dir]),
    }
  })

  const tested = packages.filter(({ testsUnseen }) => !testsUnseen)
  const everyScript = named.flatMap(({ dir }) =>
    scripts.has(dir) ? runScript(manager, scripts.get(dir) ?? '', [dir]) : byNx(dir, 'test'),
  )
  const usesRunner =
    tested.some(({ dir }) => !scripts.has(dir) && !root.nx.get(dir)?.targets.has('test')) || loose.length > 0
  const hasTests = tested.length > 0 || loose.length > 0
  const rootSuite = rootScript && (hasTests || root.isWorkspace) ? runScript(manager, rootScript, [root.dir]) : null
  const reachesPackages = FANS_OUT.test(scriptBehind(root.manifest, rootScript ?? ''))
  const needsInstall =
    root.isWorkspace ||
    ['dependencies', 'devDependencies', 'optionalDependencies'].some(
      (key) => Object.keys(table(root.manifest[key])).length > 0,
    )
  return {
    packages,
    wide:
      root.isWorkspace && !root.members.has(root.dir)
        ? wideChecks(root.dir, root.manifest, [...root.members.values()], manager)
        : [],
    format: formattersOf(tree, root.dir, root.manifest, manager),
    setup: needsInstall ? atRoot(manager.install) : [],
    suite: [
      ...(rootSuite ?? (usesRunner ? atRoot(runner?.all) : [])),
      ...(rootSuite && reachesPackages ? [] : everyScript),
    ],
    suiteBuild: build((loose.length > 0 ? packages : tested).map(({ dir }) => dir)),
    rootVerify,
    lockfiles: manager.lockfile
      ? [{ path: manager.lockfile, regenerate: { dir: root.dir, command: manager.relock } }]
      : [],
  }
}

export async function javascriptProjects(tree: Tree, warnings: Warning[]): Promise<Project[]> {
  const [manifests, pnpmFiles, lernaFiles] = await Promise.all([
    readManifests(tree, 'package.json', JSON.parse, warnings),
    readManifests(tree, 'pnpm-workspace.yaml', (source) => parseYaml(source, { logLevel: 'error' }), warnings),
    readManifests(tree, 'lerna.json', JSON.parse, warnings),
  ])
  const roots: Root[] = []
  const workspaces: Root[] = []
  const dirs = [...new Set([...manifests.keys(), ...pnpmFiles.keys()])]
  for (const dir of dirs.sort((a, b) => Number(b === '.') - Number(a === '.') || a.length - b.length)) {
    if (isAside(dir) || workspaces.some((root) => isInside(root.dir, dir) || root.members.has(dir))) continue
    const manifest = manifests.get(dir) ?? {}
    const pnpm = pnpmFiles.get(dir) ?? {}
    const globs = texts(
      pnpm.packages ?? table(manifest.workspaces).packages ?? manifest.workspaces ?? lernaFiles.get(dir)?.packages,
    )
    const isMember = memberTest(dir, globs)
    const members = new Map(globs.length > 0 ? [...manifests].filter(([other]) => isMember(other)) : [])
    const nx = await nxProjects(tree, dir, manifests, warnings)
    for (const project of nx.keys()) if (project !== dir) members.set(project, manifests.get(project) ?? {})
    const isWorkspace = members.size > 0
    // A package.json with nothing but `type` only tells Node how to read a folder.
    if (!isWorkspace && dir !== '.' && !manifest.name && !manifest.scripts && !manifest.dependencies) continue
    const root = { dir, manifest, pnpm, isWorkspace, nx, members: isWorkspace ? members : new Map([[dir, manifest]]) }
    roots.push(root)
    if (isWorkspace) workspaces.push(root)
  }
  const homes = roots.flatMap(({ dir, members }) => [dir, ...members.keys()])
  const testsIn = filesByDir(roots.length > 0 ? tree.files.filter(isJsTest) : [], homes)
  const lone = new Map(roots.filter(({ isWorkspace }) => !isWorkspace).map(({ dir, manifest }) => [dir, manifest]))
  return Promise.all(roots.map((root) => projectOf(tree, root, testsIn, lone)))
}
