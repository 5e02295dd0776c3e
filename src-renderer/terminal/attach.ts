import type { Terminal } from '@xterm/xterm'
import { type Problem, toProblem } from '../../src-main/contract/problem'
import { listen, request } from '../bridge'
import { attempt } from '../store/problems'
import { previewEnd, replaceWith } from './replay'

/** Drawn bytes are reported in steps of this size, which is below the point at which a paused program goes on. */
const REPORT_BYTES = 16 * 1024

const receivers = new Map<string, (bytes: Uint8Array) => void>()
listen('terminal.data', ({ viewer, bytes }) => receivers.get(viewer)?.(bytes))

interface Source {
  pane: string
  shell: boolean
  tile: boolean
}

/** Joins a terminal to a pane until the returned function is called. The bytes never pass through React. */
export function attach(terminal: Terminal, source: Source, onProblem: (problem: Problem) => void): () => void {
  const viewer = crypto.randomUUID()
  const { pane, shell, tile } = source
  const size = () => ({ cols: Math.min(terminal.cols, 1000), rows: Math.min(terminal.rows, 500) })
  const early: Uint8Array[] = []
  let drawn = 0

  function draw(bytes: Uint8Array): void {
    terminal.write(bytes, () => {
      drawn += bytes.length
      if (drawn < REPORT_BYTES) return
      void attempt(request('terminal.drawn', { viewer, bytes: drawn }))
      drawn = 0
    })
  }

  receivers.set(viewer, (bytes) => early.push(bytes))
  const attached = request('terminal.attach', { viewer, pane, shell, size: tile ? null : size() }).then(
    async (answer) => {
      if (!receivers.has(viewer)) return
      if (tile) terminal.resize(answer.size.cols, answer.size.rows)
      await previewEnd(terminal, answer.replay)
      if (!receivers.has(viewer)) return
      replaceWith(terminal, answer.replay)
      early.splice(0).forEach(draw)
      receivers.set(viewer, draw)
    },
    (error: unknown) => {
      if (!receivers.has(viewer)) return
      replaceWith(terminal, new Uint8Array())
      onProblem(toProblem(error))
    },
  )
  const whenAttached = (work: () => Promise<void>): void => void attempt(attached.then(work))
  const listeners = [
    terminal.onData((data) => {
      if (data) whenAttached(() => request('terminal.type', { viewer, data }))
    }),
    terminal.onResize(() => {
      const next = size()
      if (!tile) whenAttached(() => request('terminal.resize', { viewer, size: next }))
    }),
  ]
  return () => {
    receivers.delete(viewer)
    for (const listener of listeners) listener.dispose()
    whenAttached(() => request('terminal.detach', { viewer }))
  }
}
