type Line = <T>(work: () => Promise<T>) => Promise<T>

/** Takes a place in a queue, and leaves it at once when called off, since whoever is ahead may take minutes. */
export function inLine<T>(line: Line, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted()
    const leave = (): void => reject(signal.reason as Error)
    signal.addEventListener('abort', leave, { once: true })
    line(async () => {
      signal.removeEventListener('abort', leave)
      signal.throwIfAborted()
      return work()
    }).then(resolve, reject)
  })
}
