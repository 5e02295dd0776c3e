// Loaded into the CLI with `node --import`, to bring about one mishap at an exact moment. MISHAP is JSON:
//   { "event": type, "nth": n, "when": "before" | "after", "what": "kill" | "power-cut" | "disk-full" }
//   { "spawn": n, "delay": ms, "what": ... }   that long after its nth child process has started
import childProcess from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { createRequire, syncBuiltinESMExports } from 'node:module'

const Database = createRequire(import.meta.url)('libsql')
const mishap = JSON.parse(process.env.MISHAP)
const children = new Set()
let count = 0
let due = false

function strike(db) {
  writeFileSync(`${process.env.MARKS}/struck`, '')
  // SQLite itself then reports a full disk, as soon as the file has to grow.
  if (mishap.what === 'disk-full') return db.exec('PRAGMA max_page_count = 1')
  if (mishap.what === 'power-cut') for (const child of children) child.kill('SIGKILL')
  process.kill(process.pid, 'SIGKILL')
}

const { spawn } = childProcess
childProcess.spawn = (...args) => {
  const child = spawn(...args)
  children.add(child.once('exit', () => children.delete(child)))
  if (mishap.spawn && ++count === mishap.spawn) setTimeout(strike, mishap.delay)
  return child
}
syncBuiltinESMExports()

const { prepare, exec } = Database.prototype
Database.prototype.prepare = function (sql) {
  const statement = prepare.call(this, sql)
  if (!sql.startsWith('INSERT INTO events')) return statement
  return {
    run: (values) => {
      due = JSON.parse(values[1]).type === mishap.event && ++count === mishap.nth
      if (due && mishap.when === 'before') strike(this)
      return statement.run(values)
    },
  }
}
Database.prototype.exec = function (sql) {
  const result = exec.call(this, sql)
  if (due && sql === 'COMMIT') {
    due = false
    if (mishap.when === 'after') strike(this)
  }
  return result
}
