import { COMMANDS, COMMAND_IDS, type CommandId } from './table'

type Keys = Record<string, string | null>

export function boundKey(keys: Keys, id: CommandId): string | null {
  const own = keys[id]
  return own === undefined ? (COMMANDS[id].key ?? null) : own
}

/** Keys that moving about and editing text depend on. */
export const isReserved = (key: string): boolean =>
  /^((Shift\+)?(Tab|Enter|Space|Up|Down|Left|Right)|Mod\+[ACQVWXZ])$/.test(key)

/** Gives a command a key, or none. Commands that had the key lose it, unless the table has them share it. */
export function rebind(keys: Keys, id: CommandId, key: string | null): { keys: Keys; takenFrom: CommandId[] } {
  const sharesByDefault = (other: CommandId): boolean => COMMANDS[other].key === key && COMMANDS[id].key === key
  const takenFrom = COMMAND_IDS.filter(
    (other) => key !== null && other !== id && boundKey(keys, other) === key && !sharesByDefault(other),
  )
  const next: Keys = { ...keys, ...Object.fromEntries(takenFrom.map((other) => [other, null])), [id]: key }
  if (key === (COMMANDS[id].key ?? null)) delete next[id]
  return { keys: next, takenFrom }
}
