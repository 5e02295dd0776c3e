import { useCallback, useEffect, useLayoutEffect, useRef, useState } from 'react'
import { type Problem, toProblem } from '../../src-main/contract/problem'

export interface Answer<Value> {
  /** The last value that arrived. It stays while the next one loads, so that nothing blinks. */
  value: Value | undefined
  problem: Problem | null
  /** Whether `value` or `problem` answers the current key. */
  current: boolean
  /** Asks again, and resolves once the answer is in. */
  refresh(): Promise<void>
}

/** Asks whenever `key` changes. One question is out at a time, and keys that pass meanwhile are never asked. */
export function useAnswer<Value>(key: string, ask: () => Promise<Value>): Answer<Value> {
  const [state, setState] = useState<{ key?: string; value?: Value; problem: Problem | null }>({ problem: null })
  const latest = useRef({ key, ask })
  const queue = useRef({ last: Promise.resolve(), waiting: false })
  useLayoutEffect(() => {
    latest.current = { key, ask }
  })
  const refresh = useCallback(() => {
    const line = queue.current
    if (line.waiting) return line.last
    line.waiting = true
    line.last = line.last.then(async () => {
      line.waiting = false
      const asked = latest.current
      try {
        setState({ key: asked.key, value: await asked.ask(), problem: null })
      } catch (error) {
        setState(({ value }) => ({ key: asked.key, value, problem: toProblem(error) }))
      }
    })
    return line.last
  }, [])
  useEffect(() => void refresh(), [key, refresh])
  return { value: state.value, problem: state.problem, current: state.key === key, refresh }
}

/** Files may change in another program, and coming back to the window is the moment to look. */
export function useOnWindowFocus(action: () => unknown): void {
  useEffect(() => {
    window.addEventListener('focus', action)
    return () => window.removeEventListener('focus', action)
  }, [action])
}
