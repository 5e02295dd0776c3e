import { posix } from 'node:path'
import { isTestFile } from '../core/file-kinds'
import { parentOf } from '../core/plan/globs'
import { isCode } from '../core/plan/path-kinds'
import type { Tree } from '../workspaces/tree'

const RELATIVE = /(?:from|import|require|mock)\s{0,3}\(?\s{0,3}['"](\.{1,2}\/[^'"\n]*|[@~]\/[^'"\n]*)['"]/g
const DOTTED = /^[ \t]*(?:from|import)[ \t]+([\w.]+)(?:[ \t]+import[ \t]+(\w+))?/gm

function importsOf(path: string, text: string): string[] {
  if (path.endsWith('.py')) {
    const modules = [...text.matchAll(DOTTED)].map(([, from = '', name = '']) => posix.join(...from.split('.'), name))
    return modules.flatMap((module) => [module, `src/${module}`])
  }
  return [...text.matchAll(RELATIVE)].map(([, target = '']) =>
    target.startsWith('.') ? posix.join(parentOf(path), target) : `src${target.slice(1)}`,
  )
}

/** For each JavaScript or Python test, the paths in the repository that its imports could mean. */
export async function testImports(tree: Tree): Promise<Map<string, string[]>> {
  const tests = tree.files.filter((path) => isTestFile(path) && isCode(path))
  const tops = new Set(
    tree.files.map((path) =>
      path
        .split('/', 2)
        .join('/')
        .replace(/\.\w+$/, ''),
    ),
  )
  const exists = (path: string): boolean =>
    tops.has(
      path
        .split('/', 2)
        .join('/')
        .replace(/\.\w+$/, ''),
    )
  return new Map([...(await tree.read(tests))].map(([path, text]) => [path, importsOf(path, text).filter(exists)]))
}
