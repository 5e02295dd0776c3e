import type { FileChange } from '../../contract/checks'
import { isPlainFile } from '../../contract/review'
import { perObject } from '../../core/run/lookup'
import { blobSizes } from '../../git/listing'
import type { GitPlace } from '../../git/runner'
import { readBlobs } from '../../git/trees'
import { type Statement, differingStatements, statementsOf } from '../../syntax/statements'

/** Larger files are data, and only their size is looked at. */
const MAX_TEXT_BYTES = 2 << 20

export interface FileText {
  path: string
  /** Empty for a binary or a very large file. */
  text: string
  bytes: number
  binary: boolean
}

/** A side is null where the file is absent. */
export interface ChangedFile {
  change: FileChange
  before: FileText | null
  after: FileText | null
}

export const pathOf = ({ change }: ChangedFile): string => change.path

/** Both sides of each change. `.gitattributes` can call any file binary, so its bytes decide. */
export async function readChanged(place: GitPlace, changes: readonly FileChange[]): Promise<ChangedFile[]> {
  const plain = (mode: string, id: string | null): string[] => (id !== null && isPlainFile(mode) ? [id] : [])
  const ids = changes.flatMap((change) => [
    ...plain(change.oldMode, change.oldBlob),
    ...plain(change.newMode, change.newBlob),
  ])
  const sizes = new Map((await blobSizes(place, ids)).map((size, at) => [ids[at], size]))
  const blobs = await readBlobs(
    place,
    ids.filter((id) => (sizes.get(id) ?? 0) <= MAX_TEXT_BYTES),
  )
  const side = (path: string, id: string | null): FileText | null => {
    if (id === null) return null
    const binary = blobs.get(id)?.includes(0) ?? false
    const text = binary ? '' : new TextDecoder().decode(blobs.get(id)).replaceAll('\r\n', '\n')
    return { path, text, bytes: sizes.get(id) ?? 0, binary }
  }
  return changes.map((change) => ({
    change,
    before: side(change.from ?? change.path, change.oldBlob),
    after: side(change.path, change.newBlob),
  }))
}

const parsed = perObject(({ path, text }: FileText) => statementsOf(path, text))

/** Null when the file is absent, or its language has no grammar. */
export const statementsIn = (side: FileText | null): Statement[] | null => side && parsed(side)

export const allStatements = (files: readonly ChangedFile[], side: 'before' | 'after'): Statement[] =>
  files.flatMap((file) => statementsIn(file[side]) ?? [])

const differing = perObject(({ before, after }: ChangedFile) => differingStatements(before, after))

export const addedTo = (file: ChangedFile): Statement[] => differing(file).added

export const removedFrom = (file: ChangedFile): Statement[] => differing(file).removed

export const lineAt = (text: string, index: number): number => text.slice(0, index).split('\n').length

export const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+/gu) ?? []
