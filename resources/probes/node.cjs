// Loaded into every Node process of a test command. It asks jest and vitest for their reports, and notes which of the
// watched files are loaded and which of their lines run. It must never be the reason that a test fails.
const fs = require('node:fs')
const path = require('node:path')
const { fileURLToPath } = require('node:url')
const { isMainThread, threadId } = require('node:worker_threads')

const { slot, watched } = JSON.parse(fs.readFileSync(path.join(__dirname, 'probe.json'), 'utf8'))
const { writeFileSync } = fs
const name = `${process.pid}-${threadId}`
const program = (process.argv[1] ?? '').replace(/\.[cm]?js$/, '')
const note = (facts, key = name) => writeFileSync(path.join(__dirname, `node-${key}.json`), JSON.stringify(facts))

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

/** What a test `require`s never passes through vitest. */
function watchRequires() {
  const { prototype } = require('node:module')
  const { _compile: compile } = prototype
  prototype._compile = function (text, file, ...rest) {
    try {
      if (isOwn(file))
        note({ scripts: [{ file }] }, require('node:crypto').createHash('sha1').update(file).digest('hex'))
    } catch {
      // A test may have put a fake in the place of the file system.
    }
    return compile.call(this, text, file, ...rest)
  }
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

/** `above` is the runner that started this process: as a worker, which it reports on itself, or from a test. */
function watch(runner, above) {
  if (above && (runner || !isMainThread || /\/node_modules\/(jest-worker|vitest|tinypool)\//.test(program))) {
    if (above === 'vitest') watchRequires()
  } else if (runner === 'jest') askJestForCoverage()
  else if (runner === 'vitest') watchReads()
  else if (!/\/(npm|npx|npm-cli|npx-cli|pnpm|yarn[\d.-]*|corepack)$/.test(program)) watchLines()
}

try {
  const runner = /\/(jest|vitest)$/.exec(program)?.[1]
  if (runner) askForReport(runner)
  if (watched.length > 0) watch(runner, process.env.SHEAF_RUNNER)
  if (runner) process.env.SHEAF_RUNNER = runner
} catch {
  // What is not noted is unknown.
}
