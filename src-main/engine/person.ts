import { randomUUID } from 'node:crypto'
import { existsSync, lstatSync, mkdirSync, realpathSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { refuse } from '../contract/problem'
import { isInside } from '../core/ownership'
import type { Pane } from '../core/run/events'
import { isInPlay } from '../core/run/jobs'
import { reasonOf } from '../core/run/judge'
import { candidateOf, sliceOf } from '../core/run/lookup'
import { ownCommit } from '../git/objects'
import { type Engine, laneOf } from './context'
import type { Desk, Desks } from './desks'

export function parsePane(engine: Engine, id: string): Pane {
  const [, slice = id, candidate = '1'] = /^(.*)#([1-5])$/s.exec(id) ?? []
  return { slice: sliceOf(engine.state(), slice).id, candidate: Number(candidate) }
}

/** The place of a repository path in a slot, refusing any that leads out of it or into its git directory. */
function fileIn(dir: string, path: string): string {
  const parts = path.split('/')
  const outside = (): never =>
    refuse('bad-path', `${path} is not a file of this slice's checkout.`, 'Choose a file from the diff.')
  if (parts.some((part) => ['', '.', '..', '.git'].includes(part.toLowerCase()))) outside()
  let parent = dirname(join(dir, path))
  while (!existsSync(parent)) parent = dirname(parent)
  if (!isInside(realpathSync(dir), realpathSync(parent))) outside()
  return join(dir, path)
}

/** What a person can do with a pane's files. */
export function handwork(engine: Engine, desks: Desks, closing: AbortSignal) {
  const peeked = new Map<string, { tree: string; commit: string }>()

  async function deskOf(pane: Pane, visit: boolean): Promise<Desk> {
    const slice = sliceOf(engine.state(), pane.slice)
    if (!slice.candidates[pane.candidate - 1]) refuse('wrong-state', `${slice.id} has not started.`, 'Start it first.')
    // Closing calls off a visit, and waits for an edit.
    const signal = visit ? closing : new AbortController().signal
    const desk = await desks.open(pane, { signal, print: engine.screen(pane).print }, visit ? 'visit' : 'work')
    return 'slot' in desk ? desk : refuse('setup-failed', reasonOf(desk), 'Mend the set-up command, then try again.')
  }

  return {
    async range(pane: Pane): Promise<{ from: string; to: string } | null> {
      const read = () => sliceOf(engine.state(), pane.slice).candidates[pane.candidate - 1]
      const desk = desks.at(pane)
      const tree = desk && read()?.phase === 'working' ? await desks.peek(desk) : null
      if (desk && tree) {
        const from = desk.tenant.start
        const last = peeked.get(laneOf(pane))
        const commit =
          last?.tree === from + tree ? last.commit : await ownCommit(engine.repo, tree, from, 'Work in progress')
        peeked.set(laneOf(pane), { tree: from + tree, commit })
        return { from, to: commit }
      }
      const candidate = read()
      return candidate ? { from: candidate.start, to: candidate.result?.commit ?? candidate.start } : null
    },

    async slotDir(pane: Pane): Promise<string> {
      const desk = await deskOf(pane, true)
      return desk.slot.dir
    },

    async editFile(pane: Pane, path: string, content: Uint8Array | null, mode?: number): Promise<void> {
      const slice = sliceOf(engine.state(), pane.slice)
      if (!isInPlay(slice, candidateOf(slice, pane.candidate)) || slice.stage === 'committing') {
        refuse(
          'wrong-state',
          `This result of ${slice.id} can no longer be edited.`,
          'Restore it from its history first.',
        )
      }
      const desk = await deskOf(pane, false)
      const file = fileIn(desk.slot.dir, path)
      const before = lstatSync(file, { throwIfNoEntry: false })
      if (content === null) rmSync(file, { force: true })
      else {
        // By renaming, so that a link in its place is replaced and never written through.
        const draft = join(desk.slot.privateDir, randomUUID())
        writeFileSync(draft, content, { mode: mode ?? (before?.isFile() ? before.mode : 0o644) })
        mkdirSync(dirname(file), { recursive: true })
        renameSync(draft, file)
      }
      await desks.sync(pane)
    },
  }
}
