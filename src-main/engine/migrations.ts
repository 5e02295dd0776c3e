import type Database from 'libsql'

export type Migration = (db: Database.Database) => void

/** Entry n takes a journal from format n to format n + 1. Entries are only ever added. */
export const MIGRATIONS: readonly Migration[] = [
  (db) =>
    db.exec(`
      CREATE TABLE events (seq INTEGER PRIMARY KEY, at INTEGER NOT NULL, event TEXT NOT NULL);
      CREATE TABLE records (kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (kind, key));
    `),
]

export function formatOf(db: Database.Database): number {
  const [row] = db.prepare('PRAGMA user_version').all() as { user_version: number }[]
  return row?.user_version ?? 0
}

export function inTransaction<T>(db: Database.Database, work: () => T): T {
  db.exec('BEGIN')
  try {
    const result = work()
    db.exec('COMMIT')
    return result
  } catch (error) {
    if (db.inTransaction) db.exec('ROLLBACK')
    throw error
  }
}

/** All steps or none. */
export function migrate(db: Database.Database, migrations = MIGRATIONS): void {
  if (formatOf(db) >= migrations.length) return
  inTransaction(db, () => {
    for (const step of migrations.slice(formatOf(db))) step(db)
    db.exec(`PRAGMA user_version = ${migrations.length}`)
  })
}
