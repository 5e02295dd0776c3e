import { subjectOf } from '../core/plan/directories'
import { lastName, parentOf } from '../core/plan/globs'
import { groupBy } from '../core/plan/lists'
import { foldKey } from '../core/plan/suggest'

/** Sorts tests that lie outside every package by the package that their name or folder is named after. */
export function testsByPackage(
  tests: readonly string[],
  packages: readonly { name: string; dir: string }[],
): Map<string | undefined, string[]> {
  const labels = packages.flatMap(({ name, dir }) =>
    [...new Set([foldKey(lastName(dir)), foldKey(lastName(name))])].map((label) => ({ label, dir })),
  )
  // `tests/graph` is for `acme-graph`, unless a package is called just that.
  const endings = packages.map(({ dir }) => ({ label: foldKey(lastName(dir).replace(/^[^-_]*[-_]/, '')), dir }))
  const byLabel = new Map([...groupBy(endings, ({ label }) => label), ...groupBy(labels, ({ label }) => label)])
  const called = (label: string): string | undefined => {
    const found = byLabel.get(label)
    return found?.length === 1 ? found[0]?.dir : undefined
  }
  return groupBy(tests, (test) => {
    const folders = parentOf(test)
      .split('/')
      .filter((name) => !/^(tests?|__tests__|specs?)$/.test(name))
    return [...folders.map(foldKey), subjectOf(test), foldKey(lastName(test).split('.')[0] ?? '')]
      .map(called)
      .find(Boolean)
  })
}
