// Loaded into every Node process of a test command. It asks jest and vitest for their reports, and notes which of the
// watched files are loaded and which of their lines run. It must never be the reason that a test fails.
const fs = require('node:fs')
const path = require('node:path')
const { fileURLToPath } = require('node:url')

const { slot, watched } = JSON.parse(fs.readFileSync(path.join(__dirname, 'probe.json'), 'utf8'))
const { writeFileSync } = fs
const name = `${process.pid}-${require('node:worker_threads').threadId}`
const program = (process.argv[1] ?? '').replace(/\.[cm]?js$/, '')
const note = (facts) => writeFileSync(path.join(__dirname, `node-${name}.json`), JSON.stringify(facts))

function askForReport(runner) {
  if (process.env.SHEAF_RUNNER || process.argv.some((word) => /^--(json|outputFile|reporter|$)/.test(word))) return
  const file = path.join(__dirname, `report-${name}.json`)
  const flags = {
    jest: ['--json', `--outputFile=${file}`],
    vitest: ['--reporter=default', '--reporter=json', `--outputFile.json=${file}`],
  }
  process.argv.push(...flags[runner])
}

function askJestForCoverage() {
  if (process.argv.some((word) => /^--(no-)?(coverage|collect-?[cC]overage)/.test(word))) return note({ blind: true })
  const dir = path.join(__dirname, `lcov-${name}`)
  process.argv.push(
    '--coverage',
    '--coverageProvider=v8',
    '--coverageReporters=lcovonly',
    '--coverageReporters=json',
    '--coverageThreshold={}',
    `--coverageDirectory=${dir}`,
  )
  note({ lcov: path.join(dir, 'lcov.info'), cwd: process.cwd() })
}

/** Vitest transforms each file that a test loads in its main process, and ends its workers without warning. */
function watchReads() {
  const read = new Set()
  const { readFile } = fs.promises
  fs.promises.readFile = (file, ...rest) => {
    if (typeof file === 'string') read.add(file)
    return readFile(file, ...rest)
  }
  require('node:module').syncBuiltinESMExports()
  process.on('exit', () => note({ scripts: [...read].filter(isOwn).map((file) => ({ file })) }))
}

const isOwn = (file) => file.startsWith(`${slot}/`) && !file.slice(slot.length).includes('/node_modules/')

function watchLines() {
  // Taking coverage resets the counts, which would spoil those of c8 or of Node's own runner.
  if (process.env.NODE_V8_COVERAGE) return note({ v8: path.resolve(process.env.NODE_V8_COVERAGE) })
  const session = new (require('node:inspector').Session)()
  session.connect()
  session.post('Profiler.enable')
  session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true })
  note({ blind: true })
  process.on('exit', () =>
    session.post('Profiler.takePreciseCoverage', (error, taken) => {
      if (error) return
      const scripts = taken.result.flatMap(({ url, functions }) => {
        const file = url.startsWith('file:') ? fileURLToPath(url) : url
        if (!isOwn(file)) return []
        return {
          file,
          ranges: watched.includes(file.slice(slot.length + 1)) ? functions.flatMap((each) => each.ranges) : [],
        }
      })
      note({ scripts, main: process.argv[1] })
    }),
  )
}

try {
  const runner = /\/(jest|vitest)$/.exec(program)?.[1]
  const watching = watched.length > 0 && !process.env.SHEAF_RUNNER
  if (runner) askForReport(runner)
  if (watching && runner === 'jest') askJestForCoverage()
  else if (watching && runner === 'vitest') watchReads()
  else if (watching && !/\/(npm|npx|npm-cli|npx-cli|pnpm|yarn[\d.-]*|corepack)$/.test(program)) watchLines()
  // Its workers are part of what it reports.
  if (runner) process.env.SHEAF_RUNNER = runner
} catch {
  // What is not noted is unknown.
}
