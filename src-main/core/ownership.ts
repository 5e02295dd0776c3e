import picomatch from 'picomatch'

export type PathTest = (path: string) => boolean

/** A path belongs when some glob matches it and no `!` glob does, in whatever order they stand. */
export function pathTest(globs: readonly string[]): PathTest {
  const compile = (list: string[]): PathTest => {
    if (list.length === 0) return () => false
    // `dot` and the `s` flag, because git paths may start with a dot or hold a newline.
    const matches = picomatch(list, { dot: true, nonegate: true, flags: 's' })
    return (path) => matches(path)
  }
  const included = compile(globs.filter((glob) => !glob.startsWith('!')))
  const excluded = compile(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)))
  return (path) => included(path) && !excluded(path)
}

/** A glob that matches this path and no other. */
export function literalGlob(path: string): string {
  return path.replace(/[\\*?[\]{}()!+@|]/g, '\\$&')
}

export function isInside(dir: string, path: string): boolean {
  return dir === '.' || path === dir || path.startsWith(`${dir}/`)
}
