import { Worker } from 'node:worker_threads'

export interface Sample {
  line: number
  text: string
}

export interface Scan {
  count: number
  samples: Sample[]
}

/** The regex ran away on the blob at this index. */
export class Runaway extends Error {
  constructor(readonly index: number) {
    super('The pattern takes too long.')
  }
}

const PATIENCE_MS = 4000

// Source text rather than a module, so that it is the same in tests, in the bundle and inside an asar archive.
const WORKER = String.raw`
const { parentPort, workerData: { find, position } } = require('node:worker_threads')
const pattern = new RegExp(find, 'gm')

function decode(bytes) {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return bytes.toString('utf16le', 2)
  if (bytes[0] === 0xef && bytes[1] === 0xbb && bytes[2] === 0xbf) return bytes.toString('utf8', 3)
  return bytes.subarray(0, 8000).includes(0) ? null : bytes.toString()
}

function sample(text, at) {
  let line = 1
  let start = 0
  for (let end = text.indexOf('\n'); end >= 0 && end < at; end = text.indexOf('\n', start)) {
    line++
    start = end + 1
  }
  const from = Math.max(start, at - 80)
  return { line, text: (from > start ? '…' : '') + text.slice(from, from + 200).split('\n')[0].trim() }
}

parentPort.on('message', ({ data, sizes }) => {
  const found = []
  let offset = 0
  sizes.forEach((size, index) => {
    Atomics.store(position, 0, index)
    const text = decode(Buffer.from(data, offset, size))
    offset += size
    if (!text) return
    let count = 0
    const samples = []
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      if (match[0] === '') pattern.lastIndex++
      if (++count > 20 || samples.length === 3) continue
      const next = sample(text, match.index)
      if (next.line !== samples.at(-1)?.line) samples.push(next)
    }
    if (count > 0) found.push([index, { count, samples }])
  })
  parentPort.postMessage(found)
})
`

export interface Scanner {
  /** The blobs with a match, by index. One call at a time. */
  scan(blobs: readonly Buffer[]): Promise<[number, Scan][]>
  close(): void
}

/** Runs a regex on a thread of its own, where it can be stopped and where it holds up no window or terminal. */
export function openScanner(find: string): Scanner {
  const position = new Int32Array(new SharedArrayBuffer(4))
  const worker = new Worker(WORKER, { eval: true, execArgv: [], workerData: { find, position } })
  const failed = new Promise<never>((_resolve, reject) => worker.once('error', reject))
  const online = Promise.race([failed, new Promise((resolve) => worker.once('online', resolve))])
  online.catch(() => {})
  return {
    async scan(blobs) {
      await online
      const data = new Uint8Array(blobs.reduce((total, blob) => total + blob.length, 0))
      let offset = 0
      for (const blob of blobs) {
        data.set(blob, offset)
        offset += blob.length
      }
      let ticker: NodeJS.Timeout | undefined
      const answer = new Promise<[number, Scan][]>((resolve, reject) => {
        // Ticks rather than one timer, so that a laptop that slept in between is not taken for a runaway.
        let left = PATIENCE_MS + data.length / 10_000
        ticker = setInterval(() => (left -= 200) < 0 && reject(new Runaway(Atomics.load(position, 0))), 200)
        worker.once('message', resolve)
        worker.postMessage({ data: data.buffer, sizes: blobs.map((blob) => blob.length) }, [data.buffer])
      })
      return Promise.race([answer, failed]).finally(() => clearInterval(ticker))
    },
    close: () => void worker.terminate(),
  }
}
