import type { Warning } from '../contract/plan'
import { compareText, groupBy } from '../core/plan/lists'
import { isSource } from '../core/plan/path-kinds'
import { allOf } from '../core/plan/shell-lines'
import type { Package, Workspace } from '../core/plan/types'
import { cargoProjects } from './cargo'
import { goProjects } from './go'
import { gradleProjects } from './gradle/projects'
import { javascriptProjects } from './javascript'
import { mavenProjects } from './maven'
import { pythonProjects } from './python/projects'
import { type Tree, filesByDir } from './tree'

const ECOSYSTEMS = [cargoProjects, goProjects, pythonProjects, mavenProjects, gradleProjects, javascriptProjects]

/** A directory that two build tools both call a package is one package, checked by both. */
function combine(dir: string, same: Package[], dirs: ReadonlySet<string>): Package {
  const all = (step: 'build' | 'lint' | 'verify') => allOf(same.map((pkg) => pkg[step]))
  const main = same.find(({ verify }) => verify) ?? same[0]
  return {
    name: main?.name ?? dir,
    dir,
    edges: same.flatMap(({ edges }) => edges).filter((edge) => edge.dir !== dir && dirs.has(edge.dir)),
    build: all('build'),
    lint: all('lint'),
    verify: all('verify'),
    testsUnseen: same.every(({ verify, testsUnseen }) => verify === null || testsUnseen),
    futureVerify: main?.futureVerify,
    outsideTests: same.flatMap(({ outsideTests = [] }) => outsideTests),
  }
}

/** Packages, edges and commands, from the manifests alone. */
export async function detectWorkspace(tree: Tree): Promise<Workspace> {
  const warnings: Warning[] = []
  const projects = (await Promise.all(ECOSYSTEMS.map((read) => read(tree, warnings)))).flat()
  const byDir = groupBy(
    projects.flatMap(({ packages = [] }) => packages),
    ({ dir }) => dir,
  )
  // A root manifest with no code of its own, above other packages, only holds the repository's tools.
  if (
    byDir.has('.') &&
    byDir.size > 1 &&
    !filesByDir(tree.files, [...byDir.keys()])
      .get('.')
      ?.some(isSource)
  ) {
    byDir.delete('.')
  }
  const dirs = new Set(byDir.keys())
  const all = (step: 'setup' | 'suite' | 'suiteBuild' | 'rootVerify') =>
    allOf(projects.map((project) => project[step] ?? null))
  return {
    packages: [...byDir].map(([dir, same]) => combine(dir, same, dirs)).sort((a, b) => compareText(a.dir, b.dir)),
    setup: all('setup'),
    suite: all('suite'),
    suiteBuild: all('suiteBuild'),
    rootVerify: all('rootVerify'),
    lockfiles: projects.flatMap(({ lockfiles = [] }) => lockfiles),
    warnings: warnings.sort((a, b) => compareText(a.message, b.message)),
  }
}
