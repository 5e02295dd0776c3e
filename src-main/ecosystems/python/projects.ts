import type { Warning } from '../../contract/plan'
import { shellQuote } from '../../contract/shell'
import { type Command, pathWord } from '../../contract/steps'
import { isInside } from '../../core/ownership'
import { commonDir, joinPath, parentOf, relativeTo } from '../../core/plan/globs'
import { postOrder } from '../../core/plan/graph'
import { distinct } from '../../core/plan/lists'
import type { Edge } from '../../core/plan/types'
import { type FoundPackage, type Project, runIn, table, texts } from '../manifests'
import { testsByPackage } from '../outside-tests'
import { type Tree, filesByDir, isAside, memberTest, pathFrom } from '../tree'
import { type Root, environmentOf } from './environment'
import { importedEdges } from './imports'
import { type PythonManifest, hasOwnCode, normalName, readPythonManifests } from './manifests'
import { toolsOf } from './tools'

const isPythonTest = (path: string): boolean => /(^|\/)(test_[^/]*|[^/]*_test)\.py$/.test(path)
const PYTEST_FILES = ['pytest.ini', 'conftest.py', 'tests/conftest.py']

/** Poetry has no workspaces, so a project at the top locks those below it by path, and they have no lockfile of their own. */
function poetryWorkspaces(tree: Tree, all: readonly PythonManifest[]): Root[] {
  const isLocked = ({ dir }: PythonManifest): boolean => tree.has(joinPath(dir, 'poetry.lock'))
  return all
    .filter((each) => isLocked(each) && !isAside(each.dir))
    .flatMap((manifest) => {
      const named = new Set(manifest.paths.values())
      const below = all.filter((other) => named.has(other.dir) && isInside(manifest.dir, other.dir) && !isLocked(other))
      return below.length > 0
        ? { manifest, members: [...(manifest.name && hasOwnCode(manifest) ? [manifest] : []), ...below] }
        : []
    })
}

function rootsOf(tree: Tree, manifests: Map<string, PythonManifest>): Root[] {
  const all = [...manifests.values()]
  const workspaces = all.flatMap((manifest): Root[] => {
    const { workspace } = table(manifest.tool.uv)
    if (workspace === undefined || isAside(manifest.dir)) return []
    const globs = [...texts(table(workspace).members), ...texts(table(workspace).exclude).map((glob) => `!${glob}`)]
    const isListed = memberTest(manifest.dir, globs)
    return [{ manifest, members: all.filter((other) => other.name && (other === manifest || isListed(other.dir))) }]
  })
  const locked = poetryWorkspaces(tree, all)
  const shared = new Set(locked.flatMap(({ manifest, members }) => [manifest, ...members]))
  const lone = all
    .filter((each) => !shared.has(each))
    .filter(({ dir, name }) => name && !isAside(dir) && !workspaces.some(({ manifest }) => isInside(manifest.dir, dir)))
  const roots = [...workspaces, ...locked, ...lone.map((manifest) => ({ manifest, members: [manifest] }))]
  const isScripted = ['requirements.txt', 'pyproject.toml', ...PYTEST_FILES].some((path) => tree.has(path))
  if (roots.length > 0 || !isScripted || !tree.files.some((path) => path.endsWith('.py'))) return roots
  const manifest = {
    dir: '.',
    requires: [],
    paths: new Map(),
    sources: [],
    tool: {},
    ...manifests.get('.'),
    name: 'root',
  }
  return [{ manifest, members: [manifest] }]
}

export async function pythonProjects(tree: Tree, warnings: Warning[]): Promise<Project[]> {
  const manifests = await readPythonManifests(tree, warnings)
  const roots = rootsOf(tree, manifests)
  if (roots.length === 0) return []
  const everyone = roots.flatMap(({ members }) => members)
  const byName = new Map(everyone.map(({ name = '', dir }) => [normalName(name), dir]))
  const imported = await importedEdges(
    tree,
    everyone.map(({ dir }) => dir),
  )
  const toxFiles = await tree.read(distinct(['.', ...manifests.keys()]).map((dir) => joinPath(dir, 'tox.ini')))
  const edges = new Map(
    everyone.map(({ dir, requires, paths }) => [
      dir,
      [
        ...requires.flatMap(({ name, via }): Edge[] => {
          const target = paths.get(name) ?? byName.get(name)
          return target === undefined ? [] : [{ dir: target, soft: via !== null }]
        }),
        ...(imported.get(dir) ?? []),
      ],
    ]),
  )
  const tests = tree.files.filter(isPythonTest)
  const testsIn = filesByDir(tests, distinct(['.', ...manifests.keys()]))
  const samples = await tree.read([...testsIn.values()].flatMap((own) => own.slice(0, 5)))
  const withSrc = new Set(
    tree.files.flatMap((path) => (path.endsWith('.py') && /^(?:(.*?)\/)?src\//.exec(path)?.[0].slice(0, -1)) || []),
  )
  const configuresPytest = ({ dir, tool }: PythonManifest): boolean =>
    tool.pytest !== undefined || PYTEST_FILES.some((name) => tree.has(joinPath(dir, name)))
  const namesPytest = (manifest: PythonManifest | undefined): boolean =>
    manifest !== undefined &&
    (configuresPytest(manifest) || manifest.requires.some(({ name }) => name.startsWith('pytest')))
  const looseIn = (top: string, owners: readonly PythonManifest[]) =>
    testsByPackage(
      (testsIn.get(top) ?? []).map((test) => relativeTo(top, test)),
      owners.filter(({ dir }) => dir !== top).map(({ dir, name = '' }) => ({ dir, name })),
    )
  const aboveAll = looseIn('.', everyone)

  const neededBy = (dirs: readonly string[]): string[] =>
    postOrder(dirs, (dir) => edges.get(dir)?.map((edge) => edge.dir) ?? [])
      .toReversed()
      .filter((dir) => edges.has(dir))

  /** Python would otherwise import whichever copy is installed: the user's checkout, or the code as set-up found it. */
  function importPath(dirs: readonly string[]): Pick<Command, 'searchPaths'> {
    const folders = neededBy(dirs).flatMap((dir) => {
      const declared = manifests.get(dir)?.sources ?? []
      return declared.length > 0 ? declared : withSrc.has(joinPath(dir, 'src')) ? joinPath(dir, 'src') : dir
    })
    return { searchPaths: { PYTHONPATH: folders } }
  }

  function runnerOf(member: PythonManifest, root: Root): { whole: string; some: string } {
    const { dir } = member
    const own = testsIn.get(dir) ?? []
    const sampled = own.flatMap((test) => samples.get(test) ?? [])
    const tox = toxFiles.get(joinPath(dir, 'tox.ini')) ?? toxFiles.get('tox.ini') ?? ''
    const isUnittest =
      (/-m unittest\b/.test(tox) && !/\bpytest\b/.test(tox)) ||
      (![member, root.manifest, manifests.get('.')].some(namesPytest) &&
        sampled.length > 0 &&
        sampled.every((source) => /\bunittest\b/.test(source) && !/\bpytest\b|^def test/m.test(source)))
    if (isUnittest) {
      const folder = relativeTo(dir, commonDir(own.map(parentOf)))
      const isPackage = folder !== '.' && tree.has(`${joinPath(dir, folder)}/__init__.py`)
      return { whole: `unittest discover -s ${pathWord(folder)}${isPackage ? ' -t .' : ''}`, some: 'unittest' }
    }
    const nested = everyone.filter((other) => other.dir !== dir && isInside(dir, other.dir) && testsIn.has(other.dir))
    const ignored = nested.map((other) => `--ignore=${shellQuote(relativeTo(dir, other.dir))}`)
    // Without the dot, `testpaths` of a configuration further up could choose the tests.
    return { whole: ['pytest', ...(configuresPytest(member) ? [] : ['.']), ...ignored].join(' '), some: 'pytest' }
  }

  const projects = roots.map((root): Project => {
    const own = root.members.map(({ dir }) => dir)
    const siblings = neededBy(own).flatMap((dir) => (own.includes(dir) ? [] : (manifests.get(dir)?.name ?? [])))
    const { setup, python, tool, lockfiles } = environmentOf(tree, root, siblings, new Set(byName.keys()))
    const isolated = tool !== null
    const needsPath =
      !isolated || (tool === 'poetry' && (siblings.length > 0 || own.some((dir) => dir !== root.manifest.dir)))
    // A virtual environment of the slot's is in the package's folder, and a command may run above that.
    const pythonIn = (dir: string): string =>
      python.startsWith('.venv') ? `${pathFrom(dir, root.manifest.dir)}/${python}`.replace(/^\.\//, '') : python
    const top = isolated ? root.manifest.dir : '.'
    const outside = isolated ? looseIn(top, root.members) : aboveAll
    const run = (member: string, dir: string, words: string): Command[] => [
      { dir, command: `${pythonIn(dir)} -m ${words}`, ...(needsPath && importPath([member])) },
    ]
    const above = [manifests.get('.') ?? []].flat()
    const { format } = toolsOf(tree, [root.manifest, ...above], python)
    const suite: Command[] = []
    const packages = root.members.map((member): FoundPackage => {
      const { dir, name = dir } = member
      const { whole, some } = runnerOf(member, root)
      const places = outside.get(dir)?.places ?? []
      const inside = testsIn.has(dir) ? run(dir, dir, whole) : []
      const beside = places.length > 0 ? run(dir, top, `${some} ${places.map(pathWord).join(' ')}`) : []
      // A package at the top runs all the tests there.
      suite.push(...inside, ...(edges.has(top) ? [] : beside))
      return {
        name,
        dir,
        edges: edges.get(dir) ?? [],
        build: [],
        lint: toolsOf(tree, [member, root.manifest, ...above], pythonIn(dir)).lint.map((command) => ({
          dir,
          command,
          ...(needsPath && importPath([dir])),
        })),
        verify: [...inside, ...beside],
        futureVerify: run(dir, dir, whole),
        outsideTests: places.map((place) => joinPath(top, place)),
      }
    })
    const rest = isolated && !edges.has(top) ? outside.get(undefined)?.files : undefined
    const rootVerify = rest ? run(top, top, `pytest ${rest.map(pathWord).join(' ')}`) : []
    return {
      packages,
      format: format ? [{ dir: root.manifest.dir, command: format, files: '\\.py$', detected: true }] : [],
      setup: runIn(root.manifest.dir, setup),
      suite: [...suite, ...rootVerify],
      rootVerify,
      lockfiles,
    }
  })
  const unclaimed = aboveAll.get(undefined)?.files
  if (!unclaimed || edges.has('.') || roots.some(({ manifest }) => manifest.dir === '.')) return projects
  const rootVerify = [
    { dir: '.', command: `python3 -m pytest ${unclaimed.map(pathWord).join(' ')}`, ...importPath([...edges.keys()]) },
  ]
  return [...projects, { rootVerify, suite: rootVerify }]
}
