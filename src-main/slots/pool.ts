import type { Slot } from './slot'

export interface Borrowing {
  signal: AbortSignal
  /** Goes to the front of the queue. */
  urgent?: boolean
  /** A slot that suits is taken in preference to making one. */
  suits?(slot: Slot): boolean
}

export interface Pool {
  use<T>(borrowing: Borrowing, work: (slot: Slot) => Promise<T>): Promise<T>
}

/** Lends at most `limit` slots at once. A slot whose work throws is not trusted again, unless it was called off. */
export function createPool(limit: number, slots: { make(): Promise<Slot>; discard(slot: Slot): Promise<void> }): Pool {
  const idle: Slot[] = []
  const waiting: (() => void)[] = []
  let lent = 0

  function turn({ signal, urgent }: Borrowing): Promise<void> {
    signal.throwIfAborted()
    if (lent < limit) {
      lent++
      return Promise.resolve()
    }
    return new Promise((resolve, reject) => {
      const go = (): void => {
        signal.removeEventListener('abort', leave)
        resolve()
      }
      const leave = (): void => {
        waiting.splice(waiting.indexOf(go), 1)
        reject(signal.reason as Error)
      }
      signal.addEventListener('abort', leave, { once: true })
      if (urgent) waiting.unshift(go)
      else waiting.push(go)
    })
  }

  function take({ suits = () => true }: Borrowing): Slot | undefined {
    const at = idle.findLastIndex(suits)
    if (at >= 0) return idle.splice(at, 1)[0]
    return idle.length + lent > limit ? idle.shift() : undefined
  }

  return {
    async use(borrowing, work) {
      await turn(borrowing)
      let slot: Slot | undefined
      try {
        slot = take(borrowing) ?? (await slots.make())
        borrowing.signal.throwIfAborted()
        return await work(slot)
      } catch (error) {
        if (slot && !(borrowing.signal.aborted && slot.filledWith !== null)) {
          await slots.discard(slot)
          slot = undefined
        }
        throw error
      } finally {
        if (slot) idle.push(slot)
        const next = waiting.shift()
        if (next) next()
        else lent--
      }
    },
  }
}
