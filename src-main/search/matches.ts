import type { Pattern, Search } from '../contract/plan'
import { refuse } from '../contract/problem'
import { type PathTest, type Territory, pathTest } from '../core/ownership'
import { isLockfile } from '../ecosystems/file-kinds'
import { type ListedFile, blobSizes, listFiles } from '../git/listing'
import type { GitPlace } from '../git/runner'
import { listTree, readBlobs } from '../git/trees'
import { type Shape, linesFitting, takesFile } from '../syntax/shapes'
import { Runaway, type Scan, openScanner } from './scanner'

export interface FileMatches extends Scan {
  path: string
}

const MARKDOWN = /\.(md|markdown)$/i
/** `packages/**` does not ask for every README; a glob that names markdown or a docs folder does. */
const ASKS_FOR_MARKDOWN = /[.{,|(](md|markdown)\b|(^|\/)(docs?|documentation)\//i

/** Larger files are data, whatever their first bytes say. */
const MAX_FILE_BYTES = 100 << 20
const MAX_PARSED_BYTES = 4 << 20
const SAMPLES = 3
const READ_BYTES = 4 << 20
const SCAN_BYTES = 2 << 20
const CACHED_PATTERNS = 32

/** By pattern, then by blob id; null is "no match". */
const cache = new Map<string, Map<string, Scan | null>>()

const tooLarge = new Set<string>()

function scansOf(find: string): Map<string, Scan | null> {
  const scans = cache.get(find) ?? new Map<string, Scan | null>()
  cache.delete(find)
  cache.set(find, scans)
  for (const old of [...cache.keys()].slice(0, -CACHED_PATTERNS)) cache.delete(old)
  return scans
}

/** Whether `include` and `exclude` let the search look at a path. */
function askedScope({ include, exclude }: Omit<Search, 'find'>): PathTest {
  const included = include.some((glob) => !glob.startsWith('!')) ? pathTest(include) : pathTest(['**', ...include])
  const excluded = pathTest(exclude)
  return (path) => (include.length === 0 || included(path)) && !excluded(path)
}

/** The same, without lockfiles, and without markdown that no glob names. */
export function searchScope(search: Omit<Search, 'find'>): PathTest {
  const wantedMarkdown = pathTest(search.include.filter((glob) => ASKS_FOR_MARKDOWN.test(glob)))
  const asked = askedScope(search)
  const skipped = new Set(search.skipped)
  return (path) =>
    !isLockfile(path) && !skipped.has(path) && (!MARKDOWN.test(path) || wantedMarkdown(path)) && asked(path)
}

function inBatches<T extends { size: number }>(items: readonly T[], bytes: number): T[][] {
  const batches: T[][] = []
  let room = 0
  for (const item of items) {
    if (item.size > room || batches.length === 0) {
      batches.push([])
      room = bytes
    }
    batches.at(-1)?.push(item)
    room -= item.size
  }
  return batches
}

async function scanInto(scans: Map<string, Scan | null>, place: GitPlace, files: ListedFile[], find: string) {
  const scanner = openScanner(find)
  try {
    const ids = files.map((file) => file.id)
    const sizes = await blobSizes(place, ids)
    const sized = files.map(({ id, path }, index) => ({ id, path, size: sizes[index] ?? 0 }))
    const readable = sized.filter((file) => file.size <= MAX_FILE_BYTES)
    for (const { id, size } of sized) if (size > MAX_FILE_BYTES) tooLarge.add(id)
    const groups = inBatches(readable, READ_BYTES)
    const read = (at: number) => readBlobs(place, groups[at]?.map((file) => file.id) ?? [])
    let next = read(0)
    for (const [at, group] of groups.entries()) {
      const blobs = await next
      // git reads the next group while this one is scanned.
      next = read(at + 1)
      next.catch(() => {})
      const contentOf = ({ id, path }: { id: string; path: string }): Buffer =>
        blobs.get(id) ??
        refuse('missing-object', `git has no contents for ${path}.`, 'Run `git fetch` or `git fsck`, then try again.')
      for (const batch of inBatches(group, SCAN_BYTES)) {
        const found = await scanner.scan(batch.map(contentOf)).catch((error: unknown) => {
          if (!(error instanceof Runaway || error instanceof RangeError)) throw error
          const where = error instanceof Runaway ? ` on ${batch[error.index]?.path}` : ''
          refuse(
            'runaway-regex',
            `The \`find\` pattern takes too long${where}.`,
            'Remove nested repeats such as (a+)+ and a leading .*, or list that file under `exclude`.',
          )
        })
        const byIndex = new Map(found)
        batch.forEach((file, index) => scans.set(file.id, byIndex.get(index) ?? null))
      }
    }
  } finally {
    scanner.close()
  }
}

const isFor = (find: Pattern, path: string): boolean => typeof find === 'string' || takesFile(find, path)

async function parseInto(
  scans: Map<string, Scan | null>,
  place: GitPlace,
  files: ListedFile[],
  shape: Shape,
): Promise<void> {
  const sizes = await blobSizes(
    place,
    files.map(({ id }) => id),
  )
  const sized = files.map((file, at) => ({ ...file, size: sizes[at] ?? 0 }))
  for (const { id, size } of sized) if (size > MAX_PARSED_BYTES) tooLarge.add(id)
  // In small batches, so that the event loop turns between them.
  for (const batch of inBatches(
    sized.filter(({ size }) => size <= MAX_PARSED_BYTES),
    SCAN_BYTES / 4,
  )) {
    const blobs = await readBlobs(
      place,
      batch.map(({ id }) => id),
    )
    for (const { id, path } of batch) {
      const text = new TextDecoder().decode(blobs.get(id))
      const lines = linesFitting(shape, path, text)
      const samples = [...new Set(lines)]
        .slice(0, SAMPLES)
        .map((line) => ({ line, text: text.split('\n', line).at(-1)?.trim().slice(0, 200) ?? '' }))
      scans.set(id, lines.length > 0 ? { count: lines.length, samples } : null)
    }
  }
}

async function scansFor(
  place: GitPlace,
  files: readonly ListedFile[],
  find: Pattern,
): Promise<Map<string, Scan | null>> {
  const scans = scansOf(JSON.stringify(find))
  const unseen = [
    ...new Map(
      files.filter(({ id, path }) => !scans.has(id) && isFor(find, path)).map((file) => [file.id, file]),
    ).values(),
  ]
  if (unseen.length > 0)
    await (typeof find === 'string' ? scanInto(scans, place, unseen, find) : parseInto(scans, place, unseen, find))
  return scans
}

export async function matchesAmong(
  place: GitPlace,
  files: ListedFile[],
  search: Search,
  inScope = searchScope(search),
): Promise<FileMatches[]> {
  const searched = files.filter((file) => file.regular && inScope(file.path))
  const each: Map<string, Scan | null>[] = []
  for (const find of search.find) each.push(await scansFor(place, searched, find))
  return searched.flatMap(({ path, id }) => {
    const scans = each.flatMap((all, at) => (isFor(search.find[at] ?? '', path) ? (all.get(id) ?? []) : []))
    const samples = scans
      .flatMap((scan) => scan.samples)
      .sort((a, b) => a.line - b.line)
      .slice(0, SAMPLES)
    return scans.length > 0 ? { path, count: scans.reduce((total, { count }) => total + count, 0), samples } : []
  })
}

/** Files with a match, or too large to search, that the search leaves out although the spec does not ask it to. */
export async function matchesPassedOver(place: GitPlace, files: ListedFile[], search: Search): Promise<string[]> {
  const [asked, searched] = [askedScope(search), searchScope(search)]
  const found = await matchesAmong(place, files, search, (path) => asked(path) && !searched(path))
  const unread = files.filter(({ id, path }) => tooLarge.has(id) && searched(path))
  return [...found.map(({ path }) => path), ...unread.map(({ path }) => `${path} (too large to search)`)]
}

/** The files of a tree in which `find` occurs, in path order, each with up to three sample lines. */
export async function findMatches(
  place: GitPlace,
  treeish: string,
  search: Search,
  within?: Territory,
): Promise<FileMatches[]> {
  if (!within) return matchesAmong(place, await listFiles(place, treeish), search)
  const files = within.roots.includes('.')
    ? await listFiles(place, treeish)
    : (await listTree(place, treeish, within.roots)).map((file) => ({ ...file, regular: file.mode.startsWith('100') }))
  return matchesAmong(
    place,
    files.filter((file) => within.owns(file.path)),
    search,
  )
}
