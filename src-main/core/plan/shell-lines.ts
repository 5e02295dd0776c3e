import type { PlannedSlice } from '../../contract/plan'
import { lineOf, ofKind } from '../../contract/steps'

/** The words of a simple command, still in their quotes, with operators as words of their own. */
export function shellWords(line: string): string[] {
  return line.match(/&&|\|\||[;|&]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;|&])+/g) ?? []
}

export const unquote = (word: string): string =>
  word.replace(/'([^']*)'|"([^"]*)"/g, (_all, single?: string, double?: string) => single ?? double ?? '')

const NEEDS_NOTHING =
  /^(sed|perl|awk|grep|rg|find|xargs|git|mv|cp|rm|cat|echo|printf|cd|test|\[|true|export|gofmt|rustfmt|sd|comby|ast-grep)$/

/** Whether a command runs only programs that no install provides. */
export function needsNoInstall(line: string): boolean {
  const words = shellWords(line)
  const starts = words.filter((_word, at) => at === 0 || /^(&&|\|\||[;|&]|-exec(dir)?)$/.test(words[at - 1] ?? ''))
  const afterXargs = words.flatMap((word, at) =>
    word === 'xargs' ? (words.slice(at + 1).find((next) => !/^[-{\d]/.test(next)) ?? []) : [],
  )
  return (
    !/[\n`]|\$\(/.test(line.replace(/'[^']*'|\$\((?:git|grep|find|cat) [^()]*\)/g, '')) &&
    [...starts, ...afterXargs].every((word) => NEEDS_NOTHING.test(word) || /^[;|&]/.test(word))
  )
}

/** Whether all that edits a slice is such commands. */
export const editsWithoutInstall = ({ agents, steps }: PlannedSlice): boolean =>
  agents.every((agent) => 'command' in agent && needsNoInstall(agent.command)) &&
  ofKind(steps, 'codemod').map(lineOf).every(needsNoInstall)
