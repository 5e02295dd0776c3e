import { type GitPlace, gitFields, gitText, runGit } from './runner'

export interface TreeEntry {
  path: string
  mode: string
  /** A blob id, or a commit id for a submodule. */
  id: string
  /** Bytes; 0 for a submodule. */
  size: number
}

export async function listTree(place: GitPlace, treeish: string, under: string[] = []): Promise<TreeEntry[]> {
  const args = ['--literal-pathspecs', 'ls-tree', '-r', '-l', '-z', '--full-tree', treeish, '--', ...under]
  return (await gitFields(place, args)).map((row) => {
    const tab = row.indexOf('\t')
    const [mode = '', , id = '', size = ''] = row.slice(0, tab).split(/ +/)
    return { path: row.slice(tab + 1), mode, id, size: Number(size) || 0 }
  })
}

/** Contents by object id, in one git call. Absent objects are left out. */
export async function readBlobs(place: GitPlace, ids: readonly string[]): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>()
  if (ids.length === 0) return blobs
  const input = `${[...new Set(ids)].join('\n')}\n`
  const { stdout } = await runGit(place, ['cat-file', '--batch', '--buffer'], { input })
  for (let at = 0; at < stdout.length;) {
    const lineEnd = stdout.indexOf(10, at)
    if (lineEnd < 0) break
    const [id = '', , size] = stdout.toString('latin1', at, lineEnd).split(' ')
    at = lineEnd + 1
    if (size === undefined) continue
    blobs.set(id, stdout.subarray(at, at + Number(size)))
    at += Number(size) + 1
  }
  return blobs
}

export function treeOf(place: GitPlace, commit: string): Promise<string> {
  return gitText(place, ['rev-parse', '--verify', `${commit}^{tree}`])
}

export async function resolveCommit(place: GitPlace, name: string): Promise<string | null> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`]
  return (await gitText(place, args, { expect: [1, 128] })) || null
}
