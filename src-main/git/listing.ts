import { type GitPlace, gitFields, gitText } from './runner'

export interface ListedFile {
  path: string
  id: string
  /** False for a symbolic link or a submodule. */
  regular: boolean
}

/** Reads `ls-tree -r -z`. */
function parseListing(fields: readonly string[]): ListedFile[] {
  return fields.flatMap((row) => {
    const tab = row.indexOf('\t')
    if (tab < 0) return []
    return {
      path: row.slice(tab + 1),
      id: row.slice(row.lastIndexOf(' ', tab) + 1, tab),
      regular: row.startsWith('100'),
    }
  })
}

/** Every file of a tree. It opens no blob, which makes it several times faster than a listing with sizes. */
export async function listFiles(place: GitPlace, treeish: string): Promise<ListedFile[]> {
  return parseListing(await gitFields(place, ['ls-tree', '-r', '-z', '--full-tree', treeish]))
}

/** Bytes of each object, in the order asked. */
export async function blobSizes(place: GitPlace, ids: readonly string[]): Promise<number[]> {
  if (ids.length === 0) return []
  const sizes = await gitText(place, ['cat-file', '--batch-check=%(objectsize)', '--buffer'], {
    input: `${ids.join('\n')}\n`,
  })
  return sizes.split('\n').map((size) => Number(size) || 0)
}
