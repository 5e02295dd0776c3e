import { shellQuote } from '../../contract/shell'
import { joinPath } from '../../core/plan/globs'
import { type Project, table } from '../manifests'
import type { Tree } from '../tree'
import { type PythonManifest, type Requirement, hasOwnCode } from './manifests'

/** Packages that share one environment, and one root from which tests run. */
export interface Root {
  manifest: PythonManifest
  members: PythonManifest[]
}

interface Environment extends Required<Pick<Project, 'lockfiles'>> {
  setup: string | null
  python: string
  tool: 'uv' | 'poetry' | null
}

/** Poetry 1 upgrades everything unless told not to, and Poetry 2 has dropped that option. */
const POETRY_LOCK = `case "$(poetry --version)" in *' 1.'*) poetry lock --no-update ;; *) poetry lock ;; esac`
const FOR_TESTS = /^(tests?|testing)$/
const VIRTUAL_ENVIRONMENTS = ['.venv', 'venv', 'env']

/** The extras and groups to ask for, when a plain install would leave out pytest or what the tests need. */
function testSets(
  { manifest, members }: Root,
  isDefault: (group: string) => boolean,
): NonNullable<Requirement['via']>[] {
  const all = [manifest, ...members].flatMap(({ requires }) => requires)
  const comes = ({ via }: Requirement): boolean => via === null || (via.kind === 'group' && isDefault(via.name))
  const pytest = all.filter(({ name }) => name === 'pytest')
  const sets = [
    ...(pytest.some(comes) ? [] : pytest.slice(0, 1)),
    ...all.filter((each) => !comes(each) && FOR_TESTS.test(each.via?.name ?? '')),
  ]
  return [...new Map(sets.flatMap(({ via }) => (via ? [[`${via.kind} ${via.name}`, via] as const] : []))).values()]
}

/** With no uv or Poetry: the user's own environment or, if the project needs packages and there is none, one for the slot. */
function plainEnvironment(tree: Tree, root: Root, local: ReadonlySet<string>): Pick<Environment, 'setup' | 'python'> {
  const { dir, requires } = root.manifest
  const own = [dir, '.']
    .flatMap((home) => VIRTUAL_ENVIRONMENTS.map((name) => joinPath(home, `${name}/bin/python`)))
    .find(tree.inCheckout)
  if (own) return { setup: null, python: `"$SHEAF_CHECKOUT"/${shellQuote(own)}` }
  const sets = testSets(root, () => false)
  const needed = requires.filter(
    ({ name, via }) => !local.has(name) && (via === null || sets.some((set) => set.name === via.name)),
  )
  if (tree.env.VIRTUAL_ENV || tree.env.CONDA_PREFIX || needed.every(({ name }) => name === 'pytest'))
    return { setup: null, python: 'python3' }
  const words = [
    ...new Set([
      ...needed.map(({ written }) => written),
      ...(needed.some(({ name }) => name === 'pytest') ? [] : ['pytest']),
    ]),
  ]
  return {
    setup: `python3 -m venv --system-site-packages .venv && .venv/bin/python -m pip install -q ${words.map(shellQuote).join(' ')}`,
    python: '.venv/bin/python',
  }
}

/** How to install a root's dependencies, and to start its Python. `siblings` names the packages that it uses by path. */
export function environmentOf(
  tree: Tree,
  root: Root,
  siblings: readonly string[],
  local: ReadonlySet<string>,
): Environment {
  const { manifest, members } = root
  const lockfile = (name: string, regenerate: string) =>
    tree.has(joinPath(manifest.dir, name))
      ? [{ path: joinPath(manifest.dir, name), regenerate: { dir: manifest.dir, command: regenerate } }]
      : []
  const uvLock = lockfile('uv.lock', 'uv lock')
  if (uvLock.length > 0 || table(manifest.tool.uv).workspace !== undefined) {
    const sets = testSets(root, (group) => group === 'dev')
    const options = [
      members.length > 1 || !manifest.name ? ' --all-packages' : '',
      ...sets.map(({ kind, name }) => ` --${kind} ${shellQuote(name)}`),
    ].join('')
    // uv copies a package that it gets by path, and copies it again only when its manifest has changed.
    const fresh = siblings.map((name) => ` --reinstall-package ${shellQuote(name)}`).join('')
    return { setup: `uv sync${options}`, python: `uv run${options}${fresh} python`, tool: 'uv', lockfiles: uvLock }
  }
  const poetryLock = lockfile('poetry.lock', POETRY_LOCK)
  if (poetryLock.length > 0 || manifest.tool.poetry !== undefined) {
    const sets = testSets(
      { manifest, members: [] },
      (group) => table(manifest.tool, 'poetry', 'group', group).optional !== true,
    )
    const option = sets
      .map(({ kind, name }) => ` --${kind === 'group' ? 'with' : 'extras'} ${shellQuote(name)}`)
      .join('')
    // In a member's folder, `poetry run` would look for an environment of the member's own.
    const python = members.every((member) => member === manifest) ? 'poetry run python' : '.venv/bin/python'
    return {
      setup: `poetry install${hasOwnCode(manifest) ? '' : ' --no-root'}${option}`,
      python,
      tool: 'poetry',
      lockfiles: poetryLock,
    }
  }
  return { ...plainEnvironment(tree, root, local), tool: null, lockfiles: [] }
}
