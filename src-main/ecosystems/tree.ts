import { existsSync } from 'node:fs'
import { join, posix } from 'node:path'
import { refuse } from '../contract/problem'
import { pathTest } from '../core/ownership'
import { lastName, nearest, parentOf } from '../core/plan/globs'
import { groupBy } from '../core/plan/lists'
import { isCode } from '../core/plan/path-kinds'
import { type ListedFile, blobSizes } from '../git/listing'
import { type GitPlace, runGit } from '../git/runner'
import { readBlobs } from '../git/trees'
import { decodeText } from '../system/text'
import { isLockfile } from './file-kinds'

const FILES_PER_READ = 4000
const MAX_BYTES = 5e6
const MAX_LOCKFILE_BYTES = 50e6

/** The files of the base commit. */
export interface Tree {
  files: string[]
  has(path: string): boolean
  /** The paths whose last name is one of these, outside installed and vendored code. */
  named(...names: string[]): string[]
  /** The text of those that exist. */
  read(paths: readonly string[]): Promise<Map<string, string>>
  /** The matches of an extended regex in the files that these git pathspecs name. */
  grep(pattern: string, pathspecs: readonly string[]): Promise<Map<string, string[]>>
  /** Whether the user's checkout has this, tracked or not. */
  inCheckout(path: string): boolean
  /** The user's variables. */
  env: Readonly<Record<string, string>>
}

/** Sources are read by the thousand, and only for their imports, so any that is not UTF-8 reads well enough. */
const textOf = (path: string, bytes: Buffer): string =>
  isCode(path) ? bytes.toString() : (decodeText(bytes)?.raw ?? '')

export function openTree(place: GitPlace, commit: string, listed: readonly ListedFile[]): Tree {
  const byPath = new Map(listed.map((file) => [file.path, file]))
  const files = [...byPath.keys()]
  const byName = groupBy(files, lastName)
  return {
    files,
    has: (path) => byPath.has(path),
    named: (...names) =>
      names.flatMap((name) => byName.get(name) ?? []).filter((path) => !/(^|\/)(node_modules|\.venv)\//.test(path)),
    env: place.env,
    inCheckout: (path) => existsSync(join(place.cwd, path)),
    async grep(pattern, pathspecs) {
      const { stdout } = await runGit(
        place,
        [
          'grep',
          '-z',
          '-I',
          '-o',
          '-E',
          '--no-color',
          '--no-line-number',
          '--no-column',
          '-e',
          pattern,
          commit,
          '--',
          ...pathspecs,
        ],
        // Its regexes take three times as long on characters as on bytes.
        { expect: [1], env: { LC_ALL: 'C' } },
      )
      const rows = [...stdout.toString().matchAll(/^\w+:([^\0]*)\0(.*)$/gm)]
      return new Map(
        [...groupBy(rows, ([, path = '']) => path)].map(([path, own]) => [path, own.map(([, , match = '']) => match)]),
      )
    },
    async read(paths) {
      const wanted = paths.flatMap((path) => byPath.get(path) ?? []).filter(({ regular }) => regular)
      const texts = new Map<string, string>()
      for (let at = 0; at < wanted.length; at += FILES_PER_READ) {
        const batch = wanted.slice(at, at + FILES_PER_READ)
        const ids = batch.map(({ id }) => id)
        const sizes = await blobSizes(place, ids)
        const huge = batch.find(
          ({ path }, at) => (sizes[at] ?? 0) > (isLockfile(path) ? MAX_LOCKFILE_BYTES : MAX_BYTES) && !isCode(path),
        )
        if (huge)
          refuse(
            'too-large',
            `${huge.path} is over ${MAX_BYTES / 1e6} MB, which is too large for a manifest.`,
            'Move its data into a file of its own.',
          )
        const blobs = await readBlobs(
          place,
          ids.filter((_id, at) => (sizes[at] ?? 0) <= MAX_BYTES || isLockfile(batch[at]?.path ?? '')),
        )
        for (const { path, id } of batch) texts.set(path, textOf(path, blobs.get(id) ?? Buffer.alloc(0)))
      }
      return texts
    },
  }
}

/** Where a manifest that no workspace lists is a sample or a tool rather than a package. */
export const isAside = (dir: string): boolean =>
  /(^|\/)(\.[^/]+|_[^/]*|(examples?|samples?|demos?|(test-?)?fixtures?|testdata|tests?|e2e|templates?|vendor|third[-_]party|docs?|website|bench(marks?)?|dist|fuzz))(\/|$)/i.test(
    dir,
  )

/** A path written in a manifest in `dir`, from the root. */
export const resolveIn = (dir: string, path: string): string =>
  posix.join(dir, path.replaceAll('\\', '/')).replace(/\/+$/, '') || '.'

/** Tests directories against a workspace's member globs, which start at `root`. */
export function memberTest(root: string, globs: readonly string[]): (dir: string) => boolean {
  const from = (glob: string): string => resolveIn('.', glob)
  const listed = pathTest(globs.filter((glob) => !glob.startsWith('!')).map(from))
  const excluded = pathTest(globs.filter((glob) => glob.startsWith('!')).map((glob) => from(glob.slice(1))))
  const hidden = /(^|\/)\.[^./]/
  const namesHidden = globs.some((glob) => !glob.startsWith('!') && hidden.test(glob))
  return (dir) => {
    const path = pathFrom(root, dir)
    if (path === '.') return globs.some((glob) => from(glob) === '.')
    return listed(path) && !excluded(path) && (namesHidden || !hidden.test(path))
  }
}

/** The files for which each of these directories is the deepest one that holds them. */
export function filesByDir(files: readonly string[], dirs: readonly string[]): Map<string | undefined, string[]> {
  const byDir = new Map(dirs.map((dir) => [dir, dir]))
  return groupBy(files, (file) => nearest(byDir, parentOf(file)))
}

export const pathFrom = (dir: string, path: string): string => posix.relative(`/${dir}`, `/${path}`) || '.'

/** Those of these JVM modules that have tests in the usual place. A folder of helpers alone is not enough. */
export function dirsWithTests(tree: Tree, dirs: readonly string[]): Set<string> {
  const homes = tree.files.flatMap((path) => {
    const found = /^(?:(.*?)\/)??src\/(?:test|(?!android)\w+Test)\/.*\.(?:java|kt|groovy|scala)$/.exec(path)
    return found && /Test|Spec|Suite|Should|IT(?![a-z])/.test(lastName(path)) ? (found[1] ?? '.') : []
  })
  const tested = new Set(homes)
  return new Set(dirs.filter((dir) => tested.has(dir)))
}
