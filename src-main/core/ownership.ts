import picomatch from 'picomatch'

export type PathTest = (path: string) => boolean

/** The last glob that matches a path decides, as in .gitignore: one that starts with `!` leaves the path out. */
export function pathTest(globs: readonly string[]): PathTest {
  const rules = globs.toReversed().map((glob) => {
    const belongs = !glob.startsWith('!')
    // `dot` and the `s` flag, because git paths may start with a dot or hold a newline.
    return { belongs, matches: picomatch(belongs ? glob : glob.slice(1), { dot: true, nonegate: true, flags: 's' }) }
  })
  return (path) => rules.find(({ matches }) => matches(path))?.belongs ?? false
}

/** A glob that matches this path and no other. */
export function literalGlob(path: string): string {
  return path.replace(/[\\*?[\]{}()!+@|"]/g, '\\$&')
}

export function isInside(dir: string, path: string): boolean {
  return dir === '.' || (path.startsWith(dir) && (path.length === dir.length || path[dir.length] === '/'))
}

/** Some paths, and the files or folders that they all lie under, so that a search can leave the rest unread. */
export interface Territory {
  owns: PathTest
  roots: readonly string[]
}

/** The part of each glob before anything that is not plain. */
export function rootsOf(globs: readonly string[]): string[] {
  return globs
    .filter((glob) => !glob.startsWith('!'))
    .map((glob) => {
      const parts = glob.split('/')
      const wild = parts.findIndex((part) => /^\.{0,2}$|[\\*?[\]{}()!+@|"]/.test(part))
      return (wild < 0 ? parts : parts.slice(0, wild)).join('/') || '.'
    })
}
