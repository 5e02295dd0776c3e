import type { FileChange } from '../../src-main/contract/checks'

/** The same for the same two sides. */
export const versionOf = (change: FileChange): string =>
  `${change.oldMode} ${change.oldBlob} ${change.newMode} ${change.newBlob}`

/** How one result differs from another, given what each changed since its start. Line counts are not known. */
export function changesAgainst(earlier: readonly FileChange[], later: readonly FileChange[]): FileChange[] {
  const earlierByPath = new Map(earlier.map((change) => [change.path, change]))
  const laterPaths = new Set(later.map((change) => change.path))
  const pair = (path: string, before: Side, after: Side): FileChange => ({
    path,
    from: null,
    status: before.blob === null ? 'added' : after.blob === null ? 'deleted' : 'modified',
    oldMode: before.mode,
    newMode: after.mode,
    oldBlob: before.blob,
    newBlob: after.blob,
    added: null,
    removed: null,
  })
  const changed = later.map((change) => {
    const other = earlierByPath.get(change.path)
    return other ? pair(change.path, resultOf(other), resultOf(change)) : change
  })
  const undone = earlier
    .filter((change) => !laterPaths.has(change.path))
    .map((change) => pair(change.path, resultOf(change), change.from === null ? startOf(change) : ABSENT))
  return [...changed, ...undone].filter(
    (change) => change.from !== null || change.oldBlob !== change.newBlob || change.oldMode !== change.newMode,
  )
}

interface Side {
  blob: string | null
  mode: string
}

const ABSENT: Side = { blob: null, mode: '000000' }
const startOf = (change: FileChange): Side => ({ blob: change.oldBlob, mode: change.oldMode })
const resultOf = (change: FileChange): Side => ({ blob: change.newBlob, mode: change.newMode })
