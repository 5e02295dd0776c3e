import type { FileChange } from '../../src-main/contract/checks'

export interface TreeRow {
  path: string
  name: string
  depth: number
  /** Null for a folder. */
  file: FileChange | null
}

interface Folder {
  folders: Map<string, Folder>
  files: FileChange[]
}

const baseName = (path: string): string => path.slice(path.lastIndexOf('/') + 1)

const { compare } = new Intl.Collator('en', { numeric: true })

function rowsOf(folder: Folder, prefix: string, depth: number): TreeRow[] {
  const folders = [...folder.folders].sort(([a], [b]) => compare(a, b))
  const nested = folders.flatMap(([first, start]) => {
    let name = first
    let inner = start
    while (inner.files.length === 0 && inner.folders.size === 1) {
      for (const [next, only] of inner.folders) [name, inner] = [`${name}/${next}`, only]
    }
    const path = `${prefix}${name}/`
    return [{ path, name, depth, file: null }, ...rowsOf(inner, path, depth + 1)]
  })
  const files = folder.files.toSorted((a, b) => compare(a.path, b.path))
  return [...nested, ...files.map((file) => ({ path: file.path, name: baseName(file.path), depth, file }))]
}

/** Folders first, and a chain of folders that hold nothing else as one row. A folder's path ends in a slash. */
export function treeRows(files: readonly FileChange[]): TreeRow[] {
  const root: Folder = { folders: new Map(), files: [] }
  for (const file of files) {
    let folder = root
    for (const name of file.path.split('/').slice(0, -1)) {
      const inner = folder.folders.get(name) ?? { folders: new Map<string, Folder>(), files: [] }
      folder.folders.set(name, inner)
      folder = inner
    }
    folder.files.push(file)
  }
  return rowsOf(root, '', 0)
}
