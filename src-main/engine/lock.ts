import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import Database from 'libsql'
import pLimit from 'p-limit'

// A lock is an open SQLite transaction on an empty file, which the system releases however its holder ends.

const isBusy = (error: unknown): boolean => /locked|busy/i.test(String(error))

/** Gives the way to release the lock, or null if another holder outlasts `patienceMs`. */
export async function takeLock(file: string, patienceMs: number): Promise<(() => void) | null> {
  const db = new Database(file, { timeout: 0 })
  const giveUpAt = performance.now() + patienceMs
  for (;;) {
    try {
      db.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE')
      return () => {
        db.exec('ROLLBACK')
        db.close()
      }
    } catch (error) {
      if (isBusy(error) && performance.now() < giveUpAt) await sleep(20)
      else {
        db.close()
        if (isBusy(error)) return null
        throw error
      }
    }
  }
}

export function isLocked(file: string): boolean {
  if (!existsSync(file)) return false
  const db = new Database(file, { timeout: 0 })
  try {
    db.exec('SELECT count(*) FROM sqlite_master')
    return false
  } catch (error) {
    return isBusy(error)
  } finally {
    db.close()
  }
}

/** Runs one piece of work at a time, among all processes that use this file. */
export function exclusiveOn(file: string): <T>(work: () => Promise<T>) => Promise<T> {
  const here = pLimit(1)
  return (work) =>
    here(async () => {
      const release = await takeLock(file, Infinity)
      try {
        return await work()
      } finally {
        release?.()
      }
    })
}
