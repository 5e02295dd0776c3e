import type { CheckResult, FileRun } from '../../contract/checks'
import type { Coverage, Finding } from '../../contract/flags'
import { plural } from '../../contract/format'
import { distinct, sum, surplus } from '../../core/plan/lists'
import { isCode } from '../../core/plan/path-kinds'
import { ownCheck } from '../../core/run/judge'
import { grammarsFor } from '../../syntax/parse'
import { type Statement, isExecutable } from '../../syntax/statements'
import { type ChangedFile, type FileText, addedTo, pathOf, removedFrom } from './changed-file'

/** What all these commands ran of a file. One that cannot tell may have run any of it. */
export function runOf(checks: readonly CheckResult[], path: string): FileRun | null {
  const told = checks.flatMap(({ runs }) => runs?.[path] ?? [])
  const tests = checks.filter(({ name, tests }) => (name === 'verify' || name === 'coverage') && tests !== 0)
  const loaded = told.filter((run) => run.loaded)
  if (loaded.length === 0)
    return told.length > 0 &&
      (told.length >= tests.length || checks.some(({ name, runs }) => name === 'coverage' && runs?.[path]))
      ? { loaded: false, ran: [] }
      : null
  const measured = loaded.filter(({ ran }) => ran !== null)
  const isWhole = measured.length === loaded.length || measured.some(({ counted }) => counted)
  const counted = measured.every((run) => run.counted) ? measured.flatMap((run) => run.counted ?? []) : undefined
  return {
    loaded: true,
    ran: isWhole ? measured.flatMap(({ ran }) => ran ?? []) : null,
    counted,
    coarse: loaded.some(({ coarse }) => coarse),
  }
}

/** The executable lines of one side that the other lacks, each with the lines of its statement. */
function linesOnlyIn(
  side: FileText | null,
  other: FileText | null,
  statements: readonly Statement[],
): Map<number, number[]> {
  const numbered = (file: FileText | null) =>
    (file?.text.split('\n') ?? []).map((text, at) => ({ text: text.trim(), line: at + 1 }))
  const edited = surplus(numbered(side), numbered(other), ({ text }) => text).filter(({ text }) => /\w/.test(text))
  if (!side || grammarsFor(side.path, side.text).length === 0) return new Map(edited.map(({ line }) => [line, [line]]))
  const numbers = new Set(edited.map(({ line }) => line))
  return new Map(
    statements.filter(isExecutable).flatMap(({ lines }) => {
      const own = lines.filter((line) => numbers.has(line))
      return (own.length > 0 ? own : lines.slice(0, 1)).map((line) => [line, lines] as const)
    }),
  )
}

const changedLines = (file: ChangedFile): Map<number, number[]> => linesOnlyIn(file.after, file.before, addedTo(file))

/** Null when the lines that ran are not known. */
function tally(lines: ReadonlyMap<number, number[]>, run: FileRun | null): { total: number; missed: number[] } | null {
  if (!run?.ran) return null
  const [ran, counted] = [new Set(run.ran), run.counted && new Set(run.counted)]
  const judged = [...lines].flatMap(([line, statement]) => {
    // A tool may count a statement only on its first line.
    const telling =
      counted?.has(line) || (!counted && !run.coarse) ? [line] : statement.filter((each) => counted?.has(each) ?? true)
    return telling.length > 0 ? { line, hit: telling.some((each) => ran.has(each)) } : []
  })
  return { total: judged.length, missed: judged.flatMap(({ line, hit }) => (hit ? [] : line)).sort((a, b) => a - b) }
}

export interface Measured {
  /** Null when it is not known for every file. */
  coverage: Coverage | null
  findings: Finding[]
  /** Code was changed, and no test loads any of it. */
  noneLoaded: boolean
}

export function coverageOf(sources: readonly ChangedFile[], checks: readonly CheckResult[]): Measured {
  const files = sources
    .filter((file) => file.after && isCode(pathOf(file)) && !/\.d\.[cm]?ts$|\.pyi$/.test(pathOf(file)))
    .map((file) => ({ file, path: pathOf(file), lines: changedLines(file), run: runOf(checks, pathOf(file)) }))
  const measured = files
    .filter(({ lines }) => lines.size > 0)
    .map((each) => ({ ...each, tally: tally(each.lines, each.run) }))
  const missing = measured.flatMap(({ path, run, tally }) =>
    tally?.missed.length ? { path, loaded: run?.loaded, missed: tally.missed } : [],
  )
  const changed = sum(measured.map(({ tally }) => tally?.total ?? 0))
  const missed = Object.fromEntries(missing.map((each) => [each.path, distinct(each.missed)]))
  // A changed import or a deleted line can break a file too.
  const atStake =
    measured.length > 0
      ? measured
      : files.filter(({ file }) =>
          [...addedTo(file), ...removedFrom(file)].some((each) => !/^(type|interface)/.test(each.kind)),
        )
  return {
    coverage:
      measured.every(({ tally }) => tally) && checks.some(({ runs }) => runs)
        ? { changed, run: changed - sum(missing.map((each) => each.missed.length)), missed }
        : null,
    findings: missing.map(({ path, loaded, missed }) => ({
      code: 'not-run',
      message: loaded
        ? `No test ran ${plural(missed.length, 'changed line')}`
        : `No test loads this file, in which ${plural(missed.length, 'line')} changed`,
      file: path,
      line: missed[0] ?? 1,
    })),
    noneLoaded: atStake.length > 0 && atStake.every(({ run }) => run?.loaded === false),
  }
}

/** For a change that only takes code away: whether the base's tests ran any of it, beyond defining it. */
export function removalCheck(sources: readonly ChangedFile[], base: readonly CheckResult[]): CheckResult | null {
  const code = sources.filter((file) => isCode(pathOf(file)))
  if (code.some((file) => changedLines(file).size > 0)) return null
  const tallies = code.flatMap((file) => {
    const removed = removedFrom(file)
    const inFunctions = removed.filter((each) => each.nesting !== '' || !removed.some(({ parent }) => parent === each))
    const lines = linesOnlyIn(
      file.before,
      file.after,
      inFunctions.filter((each) => each.nesting !== '' || each.declares.length === 0 || each.shapes.length > 0),
    )
    return lines.size > 0 ? [tally(lines, runOf(base, file.before?.path ?? ''))] : []
  })
  if (tallies.length === 0) return null
  if (tallies.includes(null))
    return ownCheck('coverage', 'passed', "Whether the base's tests ran the deleted lines is unknown")
  const total = sum(tallies.map((each) => each?.total ?? 0))
  const ran = total - sum(tallies.map((each) => each?.missed.length ?? 0))
  return ownCheck(
    'coverage',
    ran > 0 ? 'warned' : 'passed',
    `The base's tests ran ${ran} of the ${plural(total, 'deleted line')}`,
  )
}
