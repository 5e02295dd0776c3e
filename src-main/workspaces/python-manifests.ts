import { parse as parseToml } from 'smol-toml'
import type { Warning } from '../contract/plan'
import { lastName, parentOf } from '../core/plan/globs'
import { type Table, list, readManifests, table, text, texts } from './manifests'
import { type Tree, resolveIn } from './tree'

export interface Requirement {
  name: string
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
  tool: Table
}

/** `Foo_Bar[x]>=1` is `foo-bar`. */
export const normalName = (requirement: string): string =>
  (/^\s*([\w.-]*)/.exec(requirement)?.[1] ?? '').toLowerCase().replace(/[-_.]+/g, '-')

const requirements = (written: unknown, via: Requirement['via']): Requirement[] =>
  texts(written).map((requirement) => ({ name: normalName(requirement), via }))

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
      ...poetrySets.flatMap(({ via, entries }) =>
        Object.entries(entries).flatMap(([name, source]) =>
          requirements(name, table(source).optional === true ? { kind: 'extra', name } : via),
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

/** setup.py is a program, so only what it spells out as plain strings is seen. */
function fromSetup(path: string, source: string): PythonManifest | null {
  const dir = parentOf(path)
  const isScript = path.endsWith('.py')
  const name = (isScript ? /\bname\s*=\s*['"]([\w.-]+)['"]/ : /^name[ \t]*=[ \t]*([\w.-]+)/m).exec(source)?.[1]
  if (isScript ? !/\b(setuptools|distutils)\b/.test(source) : !name) return null
  const written = isScript
    ? /install_requires\s*=\s*\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\]/
        .exec(source)?.[1]
        ?.match(/(?<=(?:^|[,\n])\s*['"])[\w.-]+/g)
    : /^install_requires[ \t]*=(.*(?:\n[ \t]+.*)*)/m.exec(source)?.[1]?.split('\n')
  return {
    dir,
    name: name ?? (dir === '.' ? 'root' : lastName(dir)),
    requires: requirements(written ?? [], null),
    paths: new Map(),
    tool: {},
  }
}

export async function readPythonManifests(tree: Tree, warnings: Warning[]): Promise<Map<string, PythonManifest>> {
  const [pyprojects, setups] = await Promise.all([
    readManifests(tree, 'pyproject.toml', (source) => parseToml(source), warnings),
    tree.read(tree.named('setup.cfg', 'setup.py')),
  ])
  const manifests = new Map([...pyprojects].map(([dir, manifest]) => [dir, fromPyproject(dir, manifest)]))
  for (const [path, source] of setups) {
    const [older, newer] = [fromSetup(path, source), manifests.get(parentOf(path))]
    if (older && !newer?.name) manifests.set(older.dir, { ...older, tool: newer?.tool ?? {} })
  }
  return manifests
}
