import type { FileRuns } from '../contract/checks'
import type { Warning } from '../contract/plan'
import type { Command, Step } from '../contract/steps'
import type { Project } from './manifests'
import type { Tree } from './tree'

/** What the lines of a runner's output add up to. */
export interface Tally {
  /** Null until some runner has given a count. */
  tests: number | null
  /** With this, a count of zero means that the runner never got as far as the tests. */
  crashed: boolean
  /** The line before this one. */
  previous: string
  count(ran: number): void
  /** Two tests may share a name, and a second failure must not hide behind the first. */
  fail(name: string, repeats?: 'same test' | 'another test'): void
  hasFailed(name: string): boolean
}

/** Reads the output of one command. */
export interface OutputReader {
  /** The first pattern that matches a line gets its groups. */
  rules: [RegExp, (...groups: string[]) => void][]
  /** A runner's way of saying that it found no tests. */
  foundNone?: RegExp
  /** Takes a line ahead of all rules, for what spans several. */
  intercept?(line: string): boolean
  /** Whether tests may have run without being counted. */
  uncounted?(): boolean
}

export interface Download {
  variable: string
  /** What to add to a variable that holds options, and not the folder itself. */
  option?(folder: string): string
  /** The user's files that lie in the same folder, which is usually `home` in theirs. */
  settings?: { home: string; names: string[] }
}

/** Everything that Sheaf knows about one language and its build tools. */
export interface Ecosystem {
  name: string
  /** Each is tested against a path from the root. */
  files: { source: RegExp; manifest: RegExp; lockfile: RegExp; test: RegExp }
  /** The programs that `sheaf doctor` looks for. */
  tools: string[]
  /** Ignore patterns for what a slot keeps, such as an install, and folders that merely running things leaves. */
  folders: { installed: string[]; byProducts: string[] }
  /** A folder beside the lockfile that tracks its own inputs, and so is kept too if it holds `sign`. */
  cache?: { folder: string; sign: string }
  /** Caches that track their inputs, by the variable that moves each. One that `lasts` serves later runs too. */
  toolCaches?: { variable: string; isUsedBy: RegExp; lasts?: true }[]
  /** How to move what its tools download out of the home folder, which a strict sandbox makes read-only. */
  downloads?: Download[]
  /** Whether Sheaf should keep a detected build's output, since its tool does not. */
  keepsBuilds?(step: Step): boolean
  /** Packages, edges and commands, from the manifests alone. Loaded on demand, since few repositories need every parser. */
  projects(tree: Tree, warnings: Warning[]): Promise<Project[]>
  /** The paths in the repository that a file's imports could mean, possibly without their extensions. */
  imports?(path: string, text: string): string[]
  /** The user's variables, without those that would make slots share an install. */
  slotEnv?(env: Record<string, string>, setup: readonly Step[]): Record<string, string>
  readOutput(tally: Tally, command: string): OutputReader
  syntax: Syntax
  suspects: Suspects
  probe?(setting: ProbeSetting): Promise<Probe | null>
  /** Changes to a manifest that bear on which tests run. `moved` gives a text with its paths following their files. */
  testScriptChanges?(path: string, before: string, after: string, moved: (text: string) => string): string[]
  otherBuilds?(sources: readonly ChangedSource[], read: (path: string) => Promise<string>): Promise<OtherBuilds>
}

/** Adds up the numbers that stand before any of these words. */
export function sumOfCounts(summary: string, words: string): number {
  const counts = [...summary.matchAll(new RegExp(`(\\d+) (?:${words})\\b`, 'g'))]
  return counts.reduce((total, match) => total + Number(match[1]), 0)
}

export interface SyntaxNode {
  kind: string
  named: boolean
  line: number
  endLine: number
  start: number
  end: number
  children: SyntaxNode[]
}

export const textOf = (node: SyntaxNode, text: string): string => text.slice(node.start, node.end)
export const childOf = (node: SyntaxNode | undefined, kind: RegExp): SyntaxNode | undefined =>
  node?.children.find((child) => kind.test(child.kind))

/** How the language and its tests are written. The patterns read a statement's tokens, with a space between each two. */
export interface Syntax {
  /** The grammars that ast-grep does not have built in. */
  packagedGrammars: string[]
  /** The files that an ast-grep pattern is for, by the language's name, its usual ending and other names. */
  languages: Record<string, RegExp>
  /** For a pattern that means something else, or nothing, outside a function. */
  inContext?(pattern: string): { context: string; selector: string } | undefined
  /** Those to try on a file, in order. */
  grammars(path: string): string[]
  /** The node that names the test which a statement declares, if it declares one. */
  testTitle(statement: SyntaxNode, attributes: readonly SyntaxNode[], text: string): SyntaxNode | null
  /** The stretches of a source file that are tests. */
  inlineTests?(root: SyntaxNode, text: string): { start: number; end: number }[]
  /** A statement means something else without its semicolon. */
  semicolonsMatter?: true
  /** Only brings a name into scope. */
  imports: RegExp
  /** Has no effect when the program runs. */
  declarations: RegExp
  /** Keeps a test, or all the others, from running or counting. */
  skips: RegExp
  /** Puts something else in the place of real code. */
  fakes: RegExp
}

/** A kind of settings file, and what in it makes a check say less or more. */
export interface SettingsRule {
  file: RegExp
  loosens?: RegExp
  tightens?: RegExp
}

/** The few things that take a pattern to see. Each is global, and counts only where a change adds to its matches. */
export interface Suspects {
  /** Silences a compiler or a linter. */
  suppressions: RegExp
  /** In code that is no test: knows when it is being tested. */
  detectsTests: RegExp
  /** Ends the process with success, which a runner takes for a pass. */
  exits: RegExp
  settings: SettingsRule[]
  /** The parts of files that decide which tests run, and whether a failure counts. */
  runnerSettings: { file: RegExp; part?: RegExp; addingCounts?: true; onlyNarrows?: true }[]
  /** What a file would have an install or a build run, by name. */
  installScripts?(path: string, text: string): Record<string, string>
  dependencies?(path: string, text: string): string[]
}

export interface TestReport {
  /** Tests that ran, without the skipped ones. 0 when the runner found none; null when the output does not say. */
  tests: number | null
  /** Names of the tests that failed, the same from run to run. */
  failures: string[]
}

export interface ProbeSetting {
  /** An empty folder that the command may write to. */
  dir: string
  slot: string
  checkout: string
  step: Step
  /** The files of this ecosystem whose lines are of interest. */
  watched: string[]
  isTracked(path: string): Promise<boolean>
  isTestFile(path: string): boolean
  env: Readonly<Record<string, string>>
}

/** Learns more from a test command than it prints, installing nothing. */
export interface Probe {
  env?: Record<string, string>
  /** Folders to add to the step's own search paths. */
  searchPaths?: Record<string, string>
  read(): Promise<{ report?: TestReport | null; files?: FileRuns }>
}

/** How to compile changed lines that the usual steps leave out, and the files for which there is no way. */
export interface OtherBuilds {
  commands: Command[]
  beyondReach: string[]
}

export interface ChangedSource {
  path: string
  text: string
  root: SyntaxNode
  lines: number[]
  /** The directory of its package. */
  home: string
}
