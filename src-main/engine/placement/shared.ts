import type { FileChange } from '../../contract/checks'
import type { PathTest } from '../../core/ownership'
import { someOf } from '../../core/plain-text'
import { editsWithoutInstall } from '../../core/plan/shell-lines'
import { ownedBy, sliceOf } from '../../core/run/lookup'
import { sliceTarget } from '../../core/run/targets'
import { isLockfile, isManifest } from '../../ecosystems/file-kinds'
import { changedPaths, changesBetween } from '../../git/changes'
import { type Replacement, replacePaths } from '../../git/objects'
import { copyIndex, detachHead } from '../../slots/fill'
import { readSlotTree } from '../../slots/read-tree'
import { type Holder, type Slot, type SlotRecord, slotGit } from '../../slots/slot'
import type { Ledger } from '../ledger'
import { leaveOut } from '../left-out'
import type { Needs, Saving } from '../services'
import type { Placement, Placing } from './placement'

function replacementsOf(changes: readonly FileChange[]): Replacement[] {
  return changes.flatMap(({ from, path, newMode, newBlob }) => [
    ...(from === null ? [] : [{ path: from, mode: '0', id: null }]),
    { path, mode: newMode, id: newBlob },
  ])
}

const ownsOf = ({ state }: Ledger, id: string): PathTest => ownedBy(state(), sliceOf(state(), id))

/** A holder's start, plus what has changed in the paths that it owns. Lockfiles go with a changed manifest. */
export async function shareOf({ repo, ledger, scratch }: Saving, holder: Holder, whole: string): Promise<string> {
  const owns = ownsOf(ledger, holder.slice)
  const changed = replacementsOf(await changesBetween(repo, holder.start, whole))
  const locks = changed.some(({ path }) => owns(path) && isManifest(path))
  const share = changed.filter(({ path }) => (isLockfile(path) ? locks : owns(path)))
  return replacePaths(repo, holder.start, share, scratch)
}

/** Nobody can tell which agent changed a file that none of them owns, so each one that was at work answers for it. */
export async function leaveOutStrays(needs: Saving, { holders, looked }: SlotRecord, whole: string): Promise<string[]> {
  const { repo, ledger, scratch } = needs
  const owners = holders.map(({ slice }) => ownsOf(ledger, slice))
  const changes = replacementsOf(await changesBetween(repo, looked ?? whole, whole))
  const strays = changes.filter(({ path }) => !isLockfile(path) && !owners.some((owns) => owns(path)))
  if (strays.length === 0) return []
  const paths = strays.map(({ path }) => path)
  const by = holders.filter(({ slice }) => sliceOf(ledger.state(), slice).work.candidates[0]?.phase === 'working')
  const who = by.length > 1 ? `One of ${by.map(({ slice }) => slice).join(', ')}` : (by[0]?.slice ?? 'Somebody')
  const { tip } = ledger.state().progress
  const what = `${who} changed files that no working slice owns: ${someOf(paths, 8)}`
  await leaveOut(needs, { tree: await replacePaths(repo, tip, strays, scratch), parent: tip, what, by })
  return paths
}

/** One checkout for all agents, in which each is credited with the paths that it owns. */
export function sharedSlot(needs: Saving & Needs<'slots' | 'steps'>): Placement {
  const { repo, ledger, scratch, slots, steps } = needs
  const { copy } = ledger.state().plan.settings
  let made: Slot | undefined
  const readWhole = (slot: Slot, known: string) =>
    readSlotTree(repo, slot, { start: known, known, copy, staged: false })

  /** The checkout's tree, once what nobody in it owns has been saved and taken out. */
  async function withoutStrays(slot: Slot, looked: string): Promise<string> {
    let whole = await readWhole(slot, looked)
    const strays = await leaveOutStrays(needs, slot, whole)
    if (strays.length > 0) {
      const restore = [
        'restore',
        `--source=${looked}`,
        '--staged',
        '--worktree',
        '--pathspec-from-file=-',
        '--pathspec-file-nul',
      ]
      await slotGit(repo, slot, ['--literal-pathspecs', ...restore], { input: strays.join('\0') })
      whole = await readWhole(slot, looked)
    }
    return (slot.looked = whole)
  }

  /** The tip, with a newcomer's work so far beside the work of those who are there. */
  async function treeWith({ pane, start, result }: Placing, whole: string, others: string[]): Promise<string> {
    const { tip } = ledger.state().progress
    const [mine, theirs] = [ownsOf(ledger, pane.slice), others.map((id) => ownsOf(ledger, id))]
    const between = async (from: string, to: string) => replacementsOf(await changesBetween(repo, from, to))
    const kept = (await between(tip, whole)).filter(({ path }) => isLockfile(path) || theirs.some((owns) => owns(path)))
    const brought = (await between(tip, result ?? start)).filter(({ path }) => mine(path) && !isLockfile(path))
    // A lockfile that somebody else has changed since stays theirs.
    const touched = await changedPaths(repo, start, whole)
    const locks = (await between(start, result ?? start)).filter(
      ({ path }) => isLockfile(path) && !touched.includes(path),
    )
    return replacePaths(repo, tip, [...kept, ...brought, ...locks], scratch)
  }

  return {
    keyOf: () => 'shared',
    async place(placing, _kept, watching) {
      const { pane, start } = placing
      const slot = (made ??= await slots.make(false))
      const others = slot.holders.map(({ slice }) => slice).filter((id) => id !== pane.slice)
      let whole = slot.looked && (await withoutStrays(slot, slot.looked))
      if (others.length === 0 || !whole) {
        slot.looked = undefined
        const runSetup = () => steps.setUp(slot, sliceTarget(ledger.state().plan, pane.slice), watching)
        const failure = ledger.state().plan.slices.every(editsWithoutInstall)
          ? await slots.fill(slot, start, watching.signal)
          : await slots.prepare(slot, { commit: start, signal: watching.signal, runSetup })
        if (failure) return failure
        await detachHead(slot, start)
        copyIndex(slot, slot.gitDir)
        whole = start
      }
      const tree = await treeWith(placing, whole, others)
      await slotGit(repo, slot, ['read-tree', '-m', '-u', whole, tree])
      slot.looked = tree
      const stay = async (): Promise<void> => {}
      return {
        slot,
        release: () => {},
        discard: stay,
        leave: stay,
        read: async (holder, saving) =>
          shareOf(
            needs,
            holder,
            await (saving ? withoutStrays(slot, slot.looked ?? tree) : readWhole(slot, holder.start)),
          ),
      }
    },
  }
}
