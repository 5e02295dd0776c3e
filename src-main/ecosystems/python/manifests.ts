import { parse as parseToml } from 'smol-toml'
import type { Warning } from '../../contract/plan'
import { distinct } from '../../core/plan/lists'
import { type Table, list, readManifests, table, text, texts } from '../manifests'
import { type Tree, isAside, resolveIn } from '../tree'
import { readSetups } from './setuptools'

export interface Requirement {
  name: string
  /** As pip takes it. */
  written: string
  /** Null for a plain dependency. */
  via: { kind: 'extra' | 'group'; name: string } | null
}

export interface PythonManifest {
  dir: string
  /** Undefined when the file only configures tools or a workspace. */
  name: string | undefined
  requires: Requirement[]
  /** Directories that requirements point to, by name. */
  paths: Map<string, string>
  /** The folders that it says its modules are in. */
  sources: string[]
  tool: Table
}

/** False for a Poetry project that only gathers others. */
export function hasOwnCode({ tool }: PythonManifest): boolean {
  const { packages, 'package-mode': isPackage } = table(tool.poetry)
  return isPackage !== false && !(Array.isArray(packages) && packages.length === 0)
}

/** `Foo_Bar[x]>=1` is `foo-bar`. */
export const normalName = (requirement: string): string =>
  (/^\s*([\w.-]*)/.exec(requirement)?.[1] ?? '').toLowerCase().replace(/[-_.]+/g, '-')

const requirements = (written: unknown, via: Requirement['via']): Requirement[] =>
  texts(written).map((requirement) => ({ name: normalName(requirement), written: requirement, via }))

function sourcesOf(dir: string, tool: Table): string[] {
  const setuptools = table(tool.setuptools)
  const folders = [
    ...list(table(tool.poetry).packages).map((entry) => text(table(entry).from) ?? '.'),
    ...texts(table(setuptools, 'package-dir')['']),
    ...texts(table(setuptools, 'packages', 'find').where),
    ...texts(table(tool, 'hatch', 'build', 'targets', 'wheel').packages).map((path) => `${path}/..`),
    ...texts(table(tool, 'uv', 'build-backend')['module-root']),
  ]
  return distinct(folders.map((folder) => resolveIn(dir, folder)))
}

function fromPyproject(dir: string, manifest: Table): PythonManifest {
  const project = table(manifest.project)
  const tool = table(manifest.tool)
  const poetry = table(tool.poetry)
  const named = (kind: 'extra' | 'group', sets: unknown): Requirement[] =>
    Object.entries(table(sets)).flatMap(([name, written]) => requirements(written, { kind, name }))
  const poetrySets = [
    { via: null, entries: table(poetry.dependencies) },
    ...Object.entries({ ...table(poetry.group), legacy: { dependencies: poetry['dev-dependencies'] } }).map(
      ([name, group]) => ({ via: { kind: 'group' as const, name }, entries: table(group, 'dependencies') }),
    ),
  ]
  const sources = [table(tool, 'uv', 'sources'), ...poetrySets.map(({ entries }) => entries)].flatMap((set) =>
    Object.entries(set),
  )
  return {
    dir,
    name: text(project.name) ?? text(poetry.name),
    tool,
    sources: sourcesOf(dir, tool),
    requires: [
      ...requirements(project.dependencies, null),
      // Hatch computes these at build time, and this is where they are written.
      ...Object.values(table(tool, 'hatch', 'metadata', 'hooks')).flatMap((hook) => [
        ...requirements(table(hook).dependencies, null),
        ...named('extra', table(hook)['optional-dependencies']),
      ]),
      ...named('extra', project['optional-dependencies']),
      ...named('group', manifest['dependency-groups']),
      ...named('group', { dev: table(tool.uv)['dev-dependencies'] }),
      ...named('extra', poetry.extras),
      ...poetrySets.flatMap(({ via, entries }) =>
        Object.entries(entries).flatMap(([name, source]) =>
          table(source).optional === true ? [] : requirements(name, via),
        ),
      ),
    ],
    paths: new Map(
      sources.flatMap(([name, source]) =>
        list(source).flatMap((option) =>
          texts(table(option).path).map((path) => [normalName(name), resolveIn(dir, path)] as const),
        ),
      ),
    ),
  }
}

export async function readPythonManifests(tree: Tree, warnings: Warning[]): Promise<Map<string, PythonManifest>> {
  const [pyprojects, setups] = await Promise.all([
    readManifests(tree, 'pyproject.toml', (source) => parseToml(source), warnings),
    readSetups(tree, warnings),
  ])
  const manifests = new Map([...pyprojects].map(([dir, manifest]) => [dir, fromPyproject(dir, manifest)]))
  for (const { dir, name, requires, extras } of setups) {
    const newer = manifests.get(dir) ?? fromPyproject(dir, {})
    const optional = [...extras].flatMap(([extra, set]) => requirements(set, { kind: 'extra', name: extra }))
    const all = [...newer.requires, ...requirements(requires, null), ...optional]
    manifests.set(dir, { ...newer, name: newer.name ?? name, requires: all })
  }
  const packages = [...manifests.values()].filter(({ dir, name }) => name && !isAside(dir))
  for (const { dir } of setups.filter((setup) => setup.computed && !isAside(setup.dir) && packages.length > 1)) {
    const message = `The package in ${dir === '.' ? 'the root' : dir} computes its \`install_requires\`, so the plan may miss what it depends on. Give its slice \`after\` under \`slices\`.`
    warnings.push({ code: 'bad-manifest', message })
  }
  return manifests
}
