import { create } from 'zustand'
import { useNavigation } from '../store/navigation'

const PREFIX = 'kept\n'
const PLACES = 'kept-places'
const MAX_PLACES = 100

const useValues = create<Record<string, unknown>>(() => ({}))
const loaded = new Map<string, unknown>()

function stored(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(key) ?? 'null')
  } catch {
    return null
  }
}

function valueOf(values: Record<string, unknown>, key: string): unknown {
  if (key in values) return values[key]
  if (!loaded.has(key)) loaded.set(key, stored(key))
  return loaded.get(key)
}

/** Forgets the places that were used longest ago. */
function touch(place: string): void {
  const known = (stored(PLACES) ?? []) as string[]
  if (known[0] === place) return
  const places = [place, ...known.filter((other) => other !== place)]
  for (const old of places.splice(MAX_PLACES)) {
    for (const key of Object.keys(localStorage)) if (key.startsWith(`${PREFIX}${old}\n`)) localStorage.removeItem(key)
  }
  localStorage.setItem(PLACES, JSON.stringify(places))
}

const keyOf = (place: string, name: string): string => `${PREFIX}${place}\n${name}`

export function getKept<Value>(name: string, fallback: Value): Value {
  return (valueOf(useValues.getState(), keyOf(useNavigation.getState().place, name)) ?? fallback) as Value
}

export function setKept(name: string, value: unknown, place = useNavigation.getState().place): void {
  useValues.setState({ [keyOf(place, name)]: value })
  try {
    touch(place)
    localStorage.setItem(keyOf(place, name), JSON.stringify(value))
  } catch (error) {
    // Storage is full. The value still holds for as long as this page does.
    console.error(error)
  }
}

export type Keep<Value> = (change: (current: Value) => Value) => void

/**
 * State that belongs to the open repository and run, and outlives a reload or a restart: marks, comments and unsaved
 * text. `fallback` must keep its identity between renders.
 */
export function useKept<Value>(name: string, fallback: Value): [Value, Keep<Value>] {
  const place = useNavigation((navigation) => navigation.place)
  const read = (values: Record<string, unknown>): Value => (valueOf(values, keyOf(place, name)) ?? fallback) as Value
  return [useValues(read), (change) => setKept(name, change(read(useValues.getState())), place)]
}
