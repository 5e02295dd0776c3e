// Usage: chatter.mjs SWITCH_FILE BYTES_PER_SECOND SECONDS
import { existsSync } from 'node:fs'

const TICKS_PER_SECOND = 20
const [switchFile, bytesPerSecond, seconds] = process.argv.slice(2)
const line = (number) => `\x1b[32m${String(number).padStart(9)}\x1b[0m ${'word '.repeat(16)}\n`
const linesPerTick = Math.round(bytesPerSecond / TICKS_PER_SECOND / line(0).length)

let printed = 0
const timer = setInterval(() => {
  if (existsSync(switchFile)) process.stdout.write(Array.from({ length: linesPerTick }, () => line(printed++)).join(''))
}, 1000 / TICKS_PER_SECOND)
// Spread out, so that agents that started together do not all end together.
setTimeout(() => clearInterval(timer), seconds * 1000 * (0.5 + Math.random()))
