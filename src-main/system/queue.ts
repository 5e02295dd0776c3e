import { once } from 'node:events'
import PQueue from 'p-queue'

export const queueOf = (concurrency: number): PQueue => new PQueue({ concurrency })

/**
 * Waits for a place in a queue, and gives the way to leave it. An abort ends only the wait, at once, since whoever is
 * ahead may take minutes. Work that has begun ends in its own way.
 */
export function takePlace(queue: PQueue, signal?: AbortSignal, urgent = false): Promise<() => void> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted()
    const waiting = new AbortController()
    const giveUp = (): void => waiting.abort(signal?.reason)
    signal?.addEventListener('abort', giveUp, { once: true })
    const hold = (): Promise<void> =>
      new Promise((leave) => {
        signal?.removeEventListener('abort', giveUp)
        resolve(leave)
      })
    queue.add(hold, { signal: waiting.signal, priority: urgent ? 1 : 0 }).catch(reject)
  })
}

export async function inTurn<T>(queue: PQueue, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const leave = await takePlace(queue, signal)
  return work().finally(leave)
}

/** Waits for something that belongs to another job, and stops waiting when this one is called off. */
export async function untilAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  signal.throwIfAborted()
  const stop = new AbortController()
  const aborted = once(signal, 'abort', { signal: stop.signal }).then(() => Promise.reject(signal.reason))
  return Promise.race([work, aborted]).finally(() => stop.abort())
}

/** `Promise.all`, but a failure is passed on only once all have ended, so that none is left running in its slot. */
export async function allEnded<T extends readonly unknown[] | []>(
  work: T,
): Promise<{ -readonly [K in keyof T]: Awaited<T[K]> }> {
  await Promise.allSettled(work)
  return Promise.all(work)
}
