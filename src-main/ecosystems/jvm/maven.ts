import { XMLParser } from 'fast-xml-parser'
import type { Warning } from '../../contract/plan'
import { shellQuote } from '../../contract/shell'
import type { Command } from '../../contract/steps'
import { joinPath, lastName, parentOf } from '../../core/plan/globs'
import { postOrder } from '../../core/plan/graph'
import type { Edge } from '../../core/plan/types'
import {
  type FoundPackage,
  type Project,
  type Table,
  list,
  partsOf,
  readManifests,
  runIn,
  table,
  text,
  texts,
} from '../manifests'
import { type Tree, dirsWithTests, isAside, pathFrom, resolveIn } from '../tree'

/** A module's failed tests would keep those of its dependents from running. The report still names them. */
const GO_ON = '-Dmaven.test.failure.ignore'
const MULTI_RELEASE = /(^|\/)src\/main\/(java-?\d+|java\/\d+|module\w*)\/(.*\/)?module-info\.java$/
const CHANGES_JARS = /"(maven-shade-plugin|moditect-maven-plugin|unpack(-dependencies)?)"/

/** Before `package`, modules see each other's folders of classes, which lack whatever only goes into a jar. */
function testPhase(tree: Tree, poms: readonly Table[]): string {
  const needsJars = tree.files.some((path) => MULTI_RELEASE.test(path)) || CHANGES_JARS.test(JSON.stringify(poms))
  return poms.length > 1 && needsJars ? '-Dmaven.javadoc.skip package' : 'test'
}

function parsePom(source: string): unknown {
  const parser = new XMLParser({ parseTagValue: false, removeNSPrefix: true, processEntities: false })
  return table(parser.parse(source)).project
}

/** Profiles that Maven turns on unasked. One that depends on the JDK counts when it has no upper bound. */
function isActive(profile: Table): boolean {
  const { activeByDefault, jdk, property } = table(profile.activation)
  const unset = text(table(property).name)?.startsWith('!') || text(table(property).value)?.startsWith('!')
  return activeByDefault === 'true' || (property === undefined ? /,\s*\)$/.test(text(jdk) ?? '') : Boolean(unset))
}

const scopesOf = (pom: Table): Table[] => [
  pom,
  ...list(table(pom.profiles).profile)
    .map((profile) => table(profile))
    .filter(isActive),
]

function modulesOf(dir: string, poms: ReadonlyMap<string, Table>): string[] {
  return scopesOf(poms.get(dir) ?? {})
    .flatMap((scope) => [...texts(table(scope.modules).module), ...texts(table(scope.subprojects).subproject)])
    .map((path) => resolveIn(dir, path))
    .map((path) => (path.endsWith('.xml') ? parentOf(path) : path))
    .filter((path) => poms.has(path))
}

/** Reads coordinates and edges with properties and dependencies inherited from parents in the repository. */
function modelOf(poms: ReadonlyMap<string, Table>, reactor: readonly string[]) {
  const pomAt = (dir: string): Table => poms.get(dir) ?? {}
  const written = (pom: Table): string =>
    `${text(pom.groupId) ?? text(table(pom.parent).groupId)}:${text(pom.artifactId)}`
  const byWritten = new Map([...poms.keys(), ...reactor].map((dir) => [written(pomAt(dir)), dir]))
  const lineage = (dir: string): Table[] =>
    postOrder([dir], (child) => texts(byWritten.get(written(table(pomAt(child).parent))))).map(pomAt)

  function resolver(dir: string): (value: unknown) => string {
    const pom = pomAt(dir)
    const parent = table(pom.parent)
    const own = {
      groupId: pom.groupId ?? parent.groupId,
      artifactId: pom.artifactId,
      'parent.groupId': parent.groupId,
      'parent.artifactId': parent.artifactId,
    }
    const properties = new Map([
      ...lineage(dir)
        .flatMap(scopesOf)
        .flatMap((scope) => Object.entries(table(scope.properties))),
      ...Object.entries(own).flatMap(([key, value]) =>
        ['project.', 'pom.', ''].map((prefix) => [prefix + key, value] as const),
      ),
    ])
    return (value) => {
      let resolved = text(value) ?? ''
      for (let round = 0; round < 5 && resolved.length < 1000; round++) {
        resolved = resolved.replace(/\$\{([^}]+)\}/g, (all, key: string) => text(properties.get(key)) ?? all)
      }
      return resolved
    }
  }

  const byId = new Map(reactor.map((dir) => [resolver(dir)('${project.groupId}:${project.artifactId}'), dir]))
  return (dir: string): Pick<FoundPackage, 'name' | 'edges'> => {
    const resolve = resolver(dir)
    const uses = lineage(dir)
      .flatMap(scopesOf)
      .flatMap((scope) => {
        const plugins = list(table(scope, 'build', 'plugins').plugin)
        return [...[scope, ...plugins].flatMap((user) => list(table(user, 'dependencies').dependency)), ...plugins]
      })
    const edges = [...uses, pomAt(dir).parent].flatMap((use): Edge[] => {
      const { groupId, artifactId, scope } = table(use)
      const target = byId.get(`${resolve(groupId)}:${resolve(artifactId)}`)
      return target === undefined ? [] : [{ dir: target, soft: scope === 'test' }]
    })
    return { name: resolve(pomAt(dir).artifactId) || lastName(dir), edges }
  }
}

export async function mavenProjects(tree: Tree, warnings: Warning[]): Promise<Project[]> {
  const poms = await readManifests(tree, 'pom.xml', parsePom, warnings)
  if (poms.size === 0) return []
  const listed = new Set([...poms.keys()].flatMap((dir) => modulesOf(dir, poms)))
  const aggregators = [...poms.keys()].filter((dir) => modulesOf(dir, poms).length > 0)
  const isBelowAggregator = (dir: string): boolean =>
    aggregators.some((other) => other !== dir && !pathFrom(other, dir).startsWith('..'))
  const roots = [...poms.keys()].filter((dir) => !listed.has(dir) && !isAside(dir) && !isBelowAggregator(dir))
  const tested = dirsWithTests(tree, [...poms.keys()])
  return roots.map((root) => {
    const reactor = postOrder([root], (dir) => modulesOf(dir, poms))
    const describe = modelOf(poms, reactor)
    const program = tree.has(joinPath(root, 'mvnw')) ? './mvnw' : 'mvn'
    const maven = (words: string): Command[] => runIn(root, `${program} -B ${words}`)
    const phase = testPhase(
      tree,
      reactor.map((dir) => poms.get(dir) ?? {}),
    )
    const [test, compile] = [`${GO_ON} ${phase}`, phase === 'test' ? 'compile' : `-DskipTests ${phase}`]
    const packages = reactor
      .filter((dir) => !aggregators.includes(dir))
      .map((dir): FoundPackage => {
        // -am builds its dependencies from this tree. `install` would leak one slot's jars into the others.
        const only = dir === root ? '' : `-pl ${shellQuote(pathFrom(root, dir))} -am `
        const hasTests = tested.has(dir) || table(poms.get(dir), 'build').testSourceDirectory !== undefined
        return {
          ...describe(dir),
          dir,
          build: hasTests ? [] : maven(`${only}${compile}`),
          lint: [],
          verify: hasTests ? partsOf(maven(test), maven(`${only}${test}`)) : [],
          futureVerify: maven(`${only}${test}`),
        }
      })
    return { packages, suite: packages.some(({ verify }) => verify.length > 0) ? maven(test) : [] }
  })
}
