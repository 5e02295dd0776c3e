import { useEffect, useRef, useState } from 'react'

interface Handlers {
  onPointerMove(): void
  onPointerLeave(): void
}

/**
 * `value` as it was when the pointer came over an element, so that nothing moves between aiming and clicking.
 * It lets go when the pointer leaves or has rested for `restMs`, and when a key is pressed.
 */
export function useHeld<Value>(value: Value, restMs?: number): [Value, Handlers] {
  const [held, setHeld] = useState<{ value: Value } | null>(null)
  const timer = useRef<number>(undefined)
  useEffect(() => {
    const letGo = (): void => setHeld(null)
    window.addEventListener('keydown', letGo, true)
    window.addEventListener('blur', letGo)
    return () => {
      window.removeEventListener('keydown', letGo, true)
      window.removeEventListener('blur', letGo)
    }
  }, [])
  const handlers = {
    onPointerMove() {
      if (!held) setHeld({ value })
      clearTimeout(timer.current)
      if (restMs) timer.current = window.setTimeout(() => setHeld(null), restMs)
    },
    onPointerLeave: () => setHeld(null),
  }
  return [held ? held.value : value, handlers]
}
