import type { Warning } from '../contract/plan'
import { isInside } from '../core/ownership'
import { joinPath, lastName, parentOf } from '../core/plan/globs'
import { distinct } from '../core/plan/lists'
import { inDir } from '../core/plan/shell-lines'
import { foldKey } from '../core/plan/suggest'
import type { Edge, Package } from '../core/plan/types'
import { shellQuote } from '../core/shell'
import type { Project } from './manifests'
import { type Tree, dirsWithTests, filesByDir, isAside, resolveIn } from './tree'

// Gradle's manifests are programs, and planning runs none. This reads the forms that spell their projects out.
const STRING = String.raw`(?:"[^"\n]*"|'[^'\n]*')`
const INCLUDE = new RegExp(String.raw`(?<![\w.])include\b[ \t]*(?:\(\s*)?((?:${STRING}(?:\s*,\s*)?)*)`, 'g')
const MOVED = new RegExp(String.raw`[pP]roject\((${STRING})\)\??\.(projectDir|name)\s*=[^"'\n]*(${STRING})`, 'g')
const USE = new RegExp(String.raw`\bproject\(\s*(?:path\s*[:=]\s*)?(${STRING})(?!\s*\)\s*\{)|\bprojects\.([\w.]+)`, 'g')

const withoutComments = (source: string): string =>
  source.replace(/"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\/\/.*|\/\*[^]*?\*\//g, (token) =>
    token.startsWith('/') ? '' : token,
  )
const inner = (quoted = ''): string => quoted.slice(1, -1)
const absolute = (path: string): string => (path.startsWith(':') ? path : `:${path}`)

/** Directories by project path, and whether the settings compute some that cannot be seen. */
function projectsOf(root: string, settings: string): { dirs: Map<string, string>; computed: boolean } {
  const includes = [...settings.matchAll(INCLUDE)].map(([, names = '']) => names.match(new RegExp(STRING, 'g')) ?? [])
  const paths = includes.flat().map((name) => absolute(inner(name)))
  const plain = paths.filter((path) => !path.includes('$'))
  const dirs = new Map(plain.map((path) => [path, resolveIn(root, path.replaceAll(':', '/').slice(1))]))
  for (const [, project, property, value] of settings.matchAll(MOVED)) {
    const path = absolute(inner(project))
    const dir = dirs.get(path)
    if (dir === undefined) continue
    if (property === 'projectDir') dirs.set(path, resolveIn(root, inner(value).replace(/^\$\{?\w+\}?/, '.')))
    else {
      dirs.delete(path)
      dirs.set(
        path.replace(/[^:]*$/, () => inner(value)),
        dir,
      )
    }
  }
  return { dirs, computed: plain.length < paths.length || includes.some((names) => names.length === 0) }
}

function edgesOf(script: string, dirs: ReadonlyMap<string, string>, byAccessor: ReadonlyMap<string, string>): Edge[] {
  /** For each open block, whether it is for tests, as `commonTest { ... }` is. */
  const blocks: boolean[] = []
  return script.split('\n').flatMap((line) => {
    const isForTests = /test/i.test(line.replace(/\bprojects?[.(].*/, ''))
    const soft = isForTests || blocks.includes(true)
    for (const brace of line.match(/[{}]/g) ?? []) {
      if (brace === '{') blocks.push(isForTests)
      else blocks.pop()
    }
    return [...line.matchAll(USE)].flatMap(([, path, accessor = '']) => {
      const dir = path ? dirs.get(absolute(inner(path))) : byAccessor.get(foldKey(accessor))
      return dir === undefined ? [] : { dir, soft }
    })
  })
}

export async function gradleProjects(tree: Tree, warnings: Warning[]): Promise<Project[]> {
  const settingsFiles = await tree.read(tree.named('settings.gradle', 'settings.gradle.kts'))
  const hasScript = tree.has('build.gradle') || tree.has('build.gradle.kts')
  const settings = new Map([
    ...(hasScript ? [['.', '']] : []),
    ...[...settingsFiles].map(([path, source]) => [parentOf(path), withoutComments(source)]),
  ] as [string, string][])
  const roots = [...settings.keys()].filter(
    (dir) => !isAside(dir) && ![...settings.keys()].some((other) => other !== dir && isInside(other, dir)),
  )
  if (roots.length === 0) return []
  const scriptFiles = await tree.read(
    tree.files.filter((path) => /\.gradle(\.kts)?$/.test(path) && !settingsFiles.has(path)),
  )
  const scripts = new Map<string, string>()
  for (const [path, source] of scriptFiles)
    scripts.set(parentOf(path), `${scripts.get(parentOf(path)) ?? ''}\n${withoutComments(source)}`)

  return roots.map((root) => {
    const { dirs, computed } = projectsOf(root, settings.get(root) ?? '')
    if (computed) {
      const message = `The Gradle settings in ${root === '.' ? 'the root' : root} compute some projects, and those are missing from the plan. Give them \`paths\` and \`verify\` under \`slices\`.`
      warnings.push({ code: 'bad-manifest', message })
    }
    const held = filesByDir(tree.files, distinct([root, ...dirs.values()]))
    if (dirs.size === 0 || held.get(root)?.some((path) => isInside(joinPath(root, 'src'), path))) dirs.set(':', root)
    const tested = dirsWithTests(tree, [...dirs.values()])
    const byAccessor = new Map([...dirs].map(([path, dir]) => [foldKey(path.slice(1).replaceAll(':', '.')), dir]))
    const program = tree.has(joinPath(root, 'gradlew')) ? './gradlew' : 'gradle'
    // Without a daemon, since one that outlived its check would hold on to the slot.
    const gradle = (task: string): string => inDir(root, `${program} --no-daemon ${shellQuote(task)}`)
    const isMultiplatform = (dir: string): boolean =>
      held.get(dir)?.some((path) => path.includes('src/commonTest/')) ?? false
    const packages = [...dirs]
      .filter(([, dir]) => held.has(dir))
      .map(([path, dir]): Package => {
        const task = (name: string): string => gradle(`${path === ':' ? '' : path}:${name}`)
        const verify = task(isMultiplatform(dir) ? 'allTests' : 'test')
        const hasCode = held.get(dir)?.some((file) => isInside(joinPath(dir, 'src'), file))
        return {
          name:
            path === ':'
              ? (/rootProject\.name\s*=\s*["']([^"'\n]+)/.exec(settings.get(root) ?? '')?.[1] ?? 'root')
              : lastName(path.replaceAll(':', '/')),
          dir,
          edges: edgesOf(scripts.get(dir) ?? '', dirs, byAccessor),
          build: hasCode && !tested.has(dir) ? task('assemble') : null,
          lint: null,
          verify: tested.has(dir) ? verify : null,
          futureVerify: verify,
        }
      })
    return { packages, suite: tested.size > 0 ? gradle([...tested].some(isMultiplatform) ? 'check' : 'test') : null }
  })
}
