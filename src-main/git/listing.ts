import { readObjects } from './object-reader'
import { type GitPlace, gitFields } from './runner'

export interface ListedFile {
  path: string
  id: string
  /** False for a symbolic link or a submodule. */
  regular: boolean
}

/** Reads `ls-tree -r -z`. */
export function parseListing(fields: readonly string[]): ListedFile[] {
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

/** Every file of a tree. For a whole tree this is quicker than `listTree`. */
export async function listFiles(place: GitPlace, treeish: string): Promise<ListedFile[]> {
  return parseListing(await gitFields(place, ['ls-tree', '-r', '-z', '--full-tree', treeish]))
}

/** Bytes of each object, in the order asked. */
export async function blobSizes(place: GitPlace, ids: readonly string[]): Promise<number[]> {
  return (await readObjects(place, 'info', ids)).map((object) => object?.size ?? 0)
}
