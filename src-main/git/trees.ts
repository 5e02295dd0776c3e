import { isInside } from '../core/ownership'
import { readObject, readObjects } from './object-reader'
import { type GitPlace, gitText } from './runner'

export interface TreeEntry {
  path: string
  mode: string
  /** A blob id, or a commit id for a submodule. */
  id: string
}

const FOLDER = '40000'

function entriesOf(content: Buffer, folder: TreeEntry): TreeEntry[] {
  const entries: TreeEntry[] = []
  for (let at = 0; at < content.length;) {
    const space = content.indexOf(32, at)
    const nameEnd = content.indexOf(0, space)
    if (space < 0 || nameEnd < 0) break
    const end = nameEnd + 1 + folder.id.length / 2
    const path = `${folder.path}${folder.path && '/'}${content.toString('utf8', space + 1, nameEnd)}`
    entries.push({
      path,
      mode: content.toString('latin1', at, space).replace(/^0/, ''),
      id: content.toString('hex', nameEnd + 1, end),
    })
    at = end
  }
  return entries
}

/** The files at or below these paths, opening no folder that cannot hold one. */
export async function listTree(
  place: GitPlace,
  treeish: string,
  under: readonly string[] = ['.'],
): Promise<TreeEntry[]> {
  const isWanted = (path: string): boolean => under.some((each) => isInside(each, path))
  const leadsOn = (path: string): boolean => isWanted(path) || under.some((each) => isInside(path, each))
  async function walk(folder: TreeEntry): Promise<TreeEntry[]> {
    const entries = entriesOf((await readObject(place, 'contents', folder.id)).content, folder)
    const wanted = entries.filter(({ path, mode }) => (mode === FOLDER ? leadsOn(path) : isWanted(path)))
    return (await Promise.all(wanted.map(async (entry) => (entry.mode === FOLDER ? walk(entry) : [entry])))).flat()
  }
  return walk({ path: '', mode: FOLDER, id: await treeOf(place, treeish) })
}

/** Contents by object id. Absent objects are left out. */
export async function readBlobs(place: GitPlace, ids: readonly string[]): Promise<Map<string, Buffer>> {
  const objects = await readObjects(place, 'contents', [...new Set(ids)])
  return new Map(objects.filter((object) => object !== null).map(({ id, content }) => [id, content]))
}

export async function treeOf(place: GitPlace, commit: string): Promise<string> {
  return (await readObject(place, 'info', `${commit}^{tree}`)).id
}

export async function resolveCommit(place: GitPlace, name: string): Promise<string | null> {
  const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${name}^{commit}`]
  return (await gitText(place, args, { expect: [1, 128] })) || null
}
