import { plainText } from '../core/plain-text'

export interface TestReport {
  /** Tests that ran, without the skipped ones. 0 when the runner found none; null when the output does not say. */
  tests: number | null
  /** Names of the tests that failed, the same from run to run. */
  failures: string[]
}

const MAX_FAILURES = 10_000

/** What pnpm, turbo, lerna, yarn and concurrently put before each line of a package's output. */
const PACKAGE_PREFIX = /^(?:[\w@./-]+ [\w:-]+: |[\w@./-]+:[\w:-]+: |[a-z@][\w@./-]*: |\[[a-z\d@][\w@./-]*\]:? )/

const FOUND_NONE =
  /^(?:No tests found\b|(?:Error: )?No test files found\b|\s+Tests {2}no tests|\?\s+\S+\s+\[no test files\]|ok\s.*\[no tests to run\]|\[INFO\] (?:No tests to run|Tests are skipped)\.|Could not find '|No projects matched the filters|None of the selected packages has a|\s*WARNING +No tasks were executed|(?:=+ )?no tests ran in )|No tests (?:matching pattern .* )?were executed!/

/** With one of these, a count of zero means that the runner never got as far as the tests. */
const CRASH =
  /^\s*(?:\w*Error\b(?!: No test files found)|error(?:\[E\d+\])?: |FAIL\b|panic: |Traceback \(most|Segmentation fault|Killed$|Aborted\b|FATAL ERROR)|\berror TS\d+|COMPILATION ERROR|\bnot found$/

/** Maven then tests what the module depends on first, and those tests say nothing about the module. */
const ONE_MAVEN_MODULE = /\bmvnw? [^&;|]*-pl [^,&;|]+ -am(?!\S)/
const GRADLE_TEST_TASK = /:(?:test|allTests|\w+Test)$/

const PYTEST_SUMMARY = /^(?:=+ )?(\d+ [a-z]+(?: [a-z]+)?(?:, \d+ [a-z]+(?: [a-z]+)?)*) in [\d.]+(?:s| seconds)\b/

function sumOf(summary: string, words: string): number {
  const counts = [...summary.matchAll(new RegExp(`(\\d+) (?:${words})\\b`, 'g'))]
  return counts.reduce((total, match) => total + Number(match[1]), 0)
}

/** Reads output a line at a time, so that the counts are right however much of it is kept. */
export function testReportReader(command: string): { read(line: string): void; report(): TestReport } {
  let tests: number | null = null
  let crashed = false
  let previous = ''
  const failures = new Map<string, number>()
  const go = { verbose: false, uncounted: false }
  const mocha = { listing: false, title: null as string[] | null }
  const maven = { onlyLast: ONE_MAVEN_MODULE.test(command), start: null as [number | null, boolean] | null }
  // Gradle prints no count of the tests that pass.
  const gradle = { uncounted: new Set<string>(), blamed: '' }
  let jestFile = ''
  let unittestRan = 0

  const count = (ran: number): void => void (tests = (tests ?? 0) + ran)
  // Two tests may share a name, and a second failure must not hide behind the first.
  const fail = (name: string, repeats: 'same test' | 'another test' = 'another test'): void => {
    if (failures.size >= MAX_FAILURES) return
    failures.set(name, repeats === 'same test' ? 1 : (failures.get(name) ?? 0) + 1)
  }
  const goResult = (outcome: string, name: string): void => {
    if (go.verbose) count(outcome === 'PASS' || outcome === 'FAIL' ? 1 : 0)
    if (outcome === 'FAIL') fail(name)
  }
  const gradleTask = (task: string, outcome: string): void => {
    const isTest = GRADLE_TEST_TASK.test(task)
    if (isTest && (outcome === 'NO-SOURCE' || outcome === 'SKIPPED')) count(0)
    else if (isTest || outcome === 'FAILED') gradle.uncounted.add(task)
  }

  const rules: [RegExp, (...groups: string[]) => void][] = [
    // node:test, and TAP from anything else
    [/^[#ℹ] (?:pass|fail|cancelled) +(\d+)$/, (ran) => count(Number(ran))],
    [/^\s*not ok \d+ (?:- )?(?!.* # (?:TODO|SKIP))(.+)$/, (name) => fail(name.replaceAll('\\#', '#'))],
    [/^✖ (.+?)(?: \([\d.]+ms\))?$/, (name) => previous.startsWith('test at ') && fail(name)],
    // jest
    [/^Tests: +(.*\d+ total)$/, (summary) => count(sumOf(summary, 'passed|failed'))],
    [/^ {2}● (?!Console$|Validation |Deprecation )(.+)$/, (name) => fail(`${jestFile}${name}`, 'same test')],
    // vitest
    [/^ +Tests {2}(\d.*) \(\d+\)$/, (summary) => count(sumOf(summary, 'passed|failed|expected fail'))],
    [/^ FAIL {2}(.+ > .+|.+(?= \[ .* \]$))/, (name) => fail(name.trim(), 'same test')],
    // go test
    [/^=== RUN /, () => (go.verbose = true)],
    [/^\s*--- (PASS|FAIL|SKIP): (\S+) \(/, goResult],
    [/^FAIL\s+(\S+) \[(?:build|setup) failed\]/, (name) => fail(`${name} does not build`, 'same test')],
    [
      /^(?:ok {2}|FAIL)\t\S+\t(?!.*\[no tests to run\])/,
      () => Object.assign(go, { uncounted: go.uncounted || !go.verbose, verbose: false }),
    ],
    [
      /^\{.*"Action":"(pass|fail|skip)".*"Test":"((?:[^"\\]|\\.)*)"/,
      (outcome, name) => {
        go.verbose = true
        goResult(outcome.toUpperCase(), name)
      },
    ],
    // jest again: after go, whose FAIL lines look much the same
    [/^ ?FAIL +(?:\.\/)?(.+?)(?: \([\d.]+ m?s.*\))?$/, (file) => (jestFile = `${file} › `)],
    // mocha
    [
      /^ {2}(\d+) (passing(?= \()|failing$)/,
      (ran, word) => {
        count(Number(ran))
        mocha.listing = word === 'failing'
      },
    ],
    // pytest and unittest
    [
      PYTEST_SUMMARY,
      (summary) => {
        if (!/passed|failed|skipped|deselected|error|warning/.test(summary)) return
        count(sumOf(summary, 'passed|failed|xpassed'))
        crashed ||= sumOf(summary, 'errors?') > 0
      },
    ],
    [/^(?:FAILED|ERROR) (\S+\.py(?:::.+?)?)(?: - .*)?$/, (name) => fail(name, 'same test')],
    [/^Ran (\d+) tests? in [\d.]+s$/, (ran) => count((unittestRan = Number(ran)))],
    [/^(?:OK|FAILED) \(.*skipped=(\d+)/, (skipped) => count(-Math.min(unittestRan, Number(skipped)))],
    [/^(?:FAIL|ERROR): \w+ \(([\w.]+)\)/, (name) => fail(name)],
    // cargo test and cargo nextest
    [/^test result: \w+\. (.*)$/, (summary) => count(sumOf(summary, 'passed|failed'))],
    [/^test (.+?)(?: \(line \d+\))? \.\.\. FAILED$/, (name) => fail(name)],
    [/^---- (.+?)(?: \(line \d+\))? stdout ----$/, (name) => failures.has(name) || fail(name)],
    [/^ +Summary \[.*\] (\d+)(?:\/\d+)? tests? run:/, (ran) => count(Number(ran))],
    // Maven. The line for each class goes on with its time, and is left out.
    [
      /^(?:\[\w+\] )?Tests run: (\d+), Failures: \d+, Errors: \d+, Skipped: (\d+)(?:, Flakes: \d+)?$/,
      (ran, skipped) => count(Number(ran) - Number(skipped)),
    ],
    [/^(?:\[ERROR\] )?(?!Tests run:)(\S.*?)(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!$/, (name) => fail(name)],
    [/^\[INFO\] -+< \S+ >-+$/, () => maven.onlyLast && ([tests, crashed] = maven.start ??= [tests, crashed])],
    [/^\[INFO\] BUILD (?:SUCCESS|FAILURE)$/, () => (maven.start = null)],
    // Gradle
    [/^> Task (\S+) ?([A-Z-]*)$/, gradleTask],
    [/^(\S.* > .+) FAILED$/, (name) => fail(name)],
    [/^Execution failed for task '([^']+)'/, (task) => (gradle.blamed = task)],
    [/^> .*test task did not discover any tests/, () => gradle.uncounted.delete(gradle.blamed) && count(0)],
  ]

  /** Mocha spreads a failed test's title over several lines, and ends it with a colon. */
  function readMochaTitle(line: string): boolean {
    const start = mocha.listing ? /^ {2}\d+\) (.*)$/.exec(line) : null
    if (start) mocha.title = []
    if (!mocha.title) return false
    mocha.title.push((start?.[1] ?? line).trim())
    if (line.endsWith(':') || mocha.title.length > 20) {
      fail(mocha.title.join(' ').replace(/:$/, ''))
      mocha.title = null
    }
    return true
  }

  function recognise(line: string): boolean {
    if (FOUND_NONE.test(line)) {
      count(0)
      return true
    }
    crashed ||= CRASH.test(line)
    for (const [pattern, act] of rules) {
      const match = pattern.exec(line)
      if (!match) continue
      act(...match.slice(1))
      return true
    }
    return false
  }

  return {
    read(whole) {
      const line = whole.slice(0, 1000).trimEnd()
      if (line === '') return
      const bare = line.replace(PACKAGE_PREFIX, '')
      if (!readMochaTitle(bare) && !recognise(line) && bare !== line) recognise(bare)
      previous = bare
    },
    report() {
      const names = [...failures].flatMap(([name, times]) =>
        Array.from({ length: times }, (_, index) => (index === 0 ? name : `${name} (${index + 1})`)),
      )
      const unknown = tests === 0 && (crashed || go.uncounted || gradle.uncounted.size > 0 || names.length > 0)
      return { tests: unknown ? null : tests, failures: names }
    },
  }
}

export function readTestReport(output: string, command = ''): TestReport {
  const reader = testReportReader(command)
  for (const line of plainText(output).split('\n')) reader.read(line)
  return reader.report()
}
