import { existsSync, readFileSync } from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { fileURLToPath } from 'node:url'
import type { FileRuns } from '../../contract/checks'
import { NOT_LOADED, runsInReport } from '../coverage-files'
import type { Probe, ProbeSetting, TestReport } from '../ecosystem'
import { installProbe, notesIn, sumOfReports } from '../probe-files'

interface Range {
  startOffset: number
  endOffset: number
  count: number
}

interface Script {
  file: string
  /** Absent when only its loading was seen. */
  ranges?: Range[]
}

/** What one process noted. `blind` stays if it never got to say more. */
interface Note {
  blind?: true
  scripts?: Script[]
  main?: string
  v8?: string
  lcov?: string
  cwd?: string
}

interface JestReport {
  testResults: { name: string; status: string; assertionResults: { fullName: string; status: string }[] }[]
}

function reportOf(slot: string, { testResults }: JestReport): TestReport {
  const failures = testResults.flatMap(({ name, status, assertionResults }) => {
    const failed = assertionResults
      .filter((test) => test.status === 'failed')
      .map(({ fullName }) => `${relative(slot, name)} › ${fullName.trim()}`)
    return failed.length === 0 && status === 'failed' ? relative(slot, name) : failed
  })
  const tests = testResults
    .flatMap(({ assertionResults }) => assertionResults)
    .filter(({ status }) => /^(passed|failed)$/.test(status))
  return { tests: tests.length, failures }
}

/** Null when the offsets are those of a transformed text. */
function linesRun(text: string, ranges: readonly Range[]): number[] | null {
  if (!ranges.some(({ startOffset, endOffset }) => startOffset === 0 && Math.abs(endOffset - text.length) <= 1))
    return null
  const counts = new Uint8Array(text.length)
  // Inner ranges override the outer ones.
  for (const { startOffset, endOffset, count } of ranges.toSorted(
    (a, b) => b.endOffset - b.startOffset - (a.endOffset - a.startOffset),
  )) {
    counts.fill(count > 0 ? 1 : 0, startOffset, endOffset)
  }
  let offset = 0
  return text.split('\n').flatMap((line, at) => {
    // By its last word, so that a function on one line has not run merely by being defined.
    const last = offset + Math.max(0, line.replace(/\s*\/\/.*$/, '').search(/[^\s)\]};,]?[\s)\]};,{]*$/))
    offset += line.length + 1
    return counts[last] ? at + 1 : []
  })
}

interface JestBlocks {
  branchMap: Record<string, { loc: { start: { line: number; column: number } } }>
  b: Record<string, number[]>
}

/** Jest counts a line as run if its indentation did, as under an `if` with no braces. Its blocks tell better. */
function linesSkipped(file: string, { branchMap, b: counts }: JestBlocks): Set<number> {
  const lines = readFileSync(file, 'utf8').split('\n')
  const starts = Object.entries(branchMap).flatMap(([id, { loc }]) => (counts[id]?.some(Boolean) ? [] : loc.start))
  return new Set(starts.flatMap(({ line, column }) => (lines[line - 1]?.slice(0, column).trim() === '' ? line : [])))
}

/** What the project's own coverage tool had V8 write. */
function theirScripts(dir: string): Script[] {
  type Taken = { result: { url: string; functions: { ranges: Range[] }[] }[] }
  return notesIn<Taken>(dir, 'coverage-')
    .flatMap((taken) => taken?.result ?? [])
    .filter(({ url }) => url.startsWith('file:') && !url.includes('/node_modules/'))
    .map(({ url, functions }) => ({ file: fileURLToPath(url), ranges: functions.flatMap(({ ranges }) => ranges) }))
}

async function runsOf({ dir, slot, watched, isTracked, isTestFile }: ProbeSetting): Promise<FileRuns> {
  const notes = notesIn<Note>(dir, 'node-')
  const theirs = [...new Set(notes.flatMap((note) => note?.v8 ?? []))].map(theirScripts)
  const scripts = [...notes.flatMap((note) => note?.scripts ?? []), ...theirs.flat()].map(({ file, ranges }) => ({
    path: relative(slot, file),
    ranges,
  }))
  const reports = notes.flatMap((note) => (note?.lcov ? [{ file: note.lcov, cwd: note.cwd ?? slot }] : []))
  const loaded = [...new Set(scripts.map(({ path }) => path))].filter((path) => !path.startsWith('../'))
  const sawTests = loaded.some((path) => isTestFile(path) || notes.some((note) => note?.main === join(slot, path)))
  // Build output may stand for any source.
  const loadsOutput = (await Promise.all(loaded.map(isTracked))).includes(false)
  const sawAll = !loadsOutput && !notes.some((note) => !note || note.blind) && theirs.every(({ length }) => length > 0)
  const complete = sawTests && sawAll && reports.length === 0
  const runs: FileRuns = {}
  for (const path of watched) {
    const own = scripts.filter((script) => script.path === path)
    const lines = own.map(({ ranges }) => (ranges ? linesRun(readFileSync(join(slot, path), 'utf8'), ranges) : null))
    if (own.length > 0)
      runs[path] = { loaded: true, ran: lines.includes(null) ? null : lines.flatMap((each) => each ?? []) }
    else if (complete) runs[path] = NOT_LOADED
  }
  for (const { file, cwd } of reports.filter((each) => existsSync(each.file))) {
    const text = readFileSync(file, 'utf8')
    const told = runsInReport(text, slot, [cwd], watched)
    const [blocks] = notesIn<Record<string, JestBlocks>>(dirname(file), 'coverage-final')
    const listed = [...text.matchAll(/^SF:(.*)/gm)].map(([, path = '']) => relative(slot, join(cwd, path)))
    const onlySources = listed.length > 0 && !(await Promise.all(listed.map(isTracked))).includes(false)
    for (const path of watched) {
      const run = told[path] ?? (onlySources ? NOT_LOADED : undefined)
      // A program that a test started may have run it too.
      const earlier = runs[path]?.loaded ? runs[path] : undefined
      if (!run || (!run.loaded && (earlier || !sawAll || (!told[path] && reports.length > 1)))) continue
      const own = blocks?.[join(slot, path)]
      const skipped = own && linesSkipped(join(slot, path), own)
      const ran = run.ran?.filter((line) => !skipped?.has(line))
      runs[path] = { ...run, ran: ran && earlier?.ran !== null ? [...ran, ...(earlier?.ran ?? [])] : null }
    }
  }
  return runs
}

export function probe(setting: ProbeSetting): Probe {
  const { dir, slot, env } = setting
  installProbe(setting, 'node.cjs')
  return {
    env: { NODE_OPTIONS: `${env.NODE_OPTIONS ?? ''} --require ${JSON.stringify(join(dir, 'node.cjs'))}`.trim() },
    read: async () => ({
      report: sumOfReports(notesIn<JestReport>(dir, 'report-').map((report) => report && reportOf(slot, report))),
      files: await runsOf(setting),
    }),
  }
}
