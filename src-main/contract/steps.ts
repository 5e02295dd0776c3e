import { shellQuote } from './shell'

export const CHECK_KINDS = ['build', 'lint', 'verify', 'done'] as const
export type StepKind = 'setup' | 'codemod' | (typeof CHECK_KINDS)[number]

/** A shell command, and where it runs. */
export interface Command {
  /** From the repository's root. */
  dir: string
  command: string
  /** Variables that list folders of the slot, such as PYTHONPATH. */
  searchPaths?: Record<string, string[]>
  /** The line of a command that runs all of its tests, and more. */
  partOf?: string
}

/** One command of a plan. Each has a baseline and a result of its own. */
export interface Step extends Command {
  kind: StepKind
  /** The directory of the package that it is for. Null when it is for a slice, or for the whole repository. */
  package: string | null
  /** The ecosystem that detected it, and knows its report. Null for a command that was typed. */
  ecosystem: string | null
}

/** Keeps a directory whose name starts with a dash from being read as an option. */
export const pathWord = (path: string): string => shellQuote(path.startsWith('-') ? `./${path}` : path)

/** What to type at the slot's root to run it. */
export function lineOf({ dir, command, searchPaths = {} }: Command): string {
  const inSlot = (folder: string): string =>
    folder === '.' ? '"$PWD"' : `${folder.startsWith('/') ? '' : '"$PWD"/'}${shellQuote(folder)}`
  const exports = Object.entries(searchPaths).map(
    ([name, folders]) => `export ${name}=${folders.map(inSlot).join(':')}`,
  )
  return [...exports, ...(dir === '.' ? [] : [`cd ${pathWord(dir)}`]), command].join(' && ')
}

export const ofKind = (steps: readonly Step[], ...kinds: StepKind[]): Step[] =>
  steps.filter(({ kind }) => kinds.includes(kind))

/** The first of each that would run the same line. */
export function distinctSteps<T extends Command & { kind?: StepKind }>(steps: readonly T[]): T[] {
  const seen = new Set<string>()
  return steps.filter((step) => seen.size < seen.add(`${step.kind} ${lineOf(step)}`).size)
}

/** Several commands as one line for a person or a script to read. Sheaf never runs this. */
export function joinedLine(commands: readonly Command[]): string | null {
  const lines = commands.map(lineOf)
  if (lines.length <= 1) return lines[0] ?? null
  const isolate = (line: string): string => {
    if (/[#\n]/.test(line)) return `(\n${line}\n)`
    if (!/[;&|]|^(cd|exit|exec|export|set)\b/.test(line)) return line
    return line.startsWith('(') ? `( ${line} )` : `(${line})`
  }
  return lines.map(isolate).join(' && ')
}

/** The line of each kind, as the plan's JSON gives them. */
export function linesByKind(steps: readonly Step[]) {
  const line = (kind: StepKind): string | null => joinedLine(ofKind(steps, kind))
  return {
    codemod: line('codemod'),
    build: line('build'),
    lint: line('lint'),
    verify: line('verify'),
    done: line('done'),
  }
}

export const isTyped = ({ ecosystem }: Step): boolean => ecosystem === null
