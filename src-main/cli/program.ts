import { setFlagsFromString } from 'node:v8'
import { Command, CommanderError, Option } from 'commander'
import { description, version } from '../../package.json'
import { type Problem, toProblem } from '../contract/problem'
import { logFailure, openLog } from '../system/log'
import { ownEnv } from '../system/paths'
import { type Cli, EXIT, createCli } from './context'
import { paint } from './text'

/** A file in `commands/` is named for its command, and gives it arguments, options and an action. */
interface CommandFile {
  default(command: Command, cli: Cli): void
}

const FILES = import.meta.glob<CommandFile>(['./commands/*.ts', '!./commands/*.test.ts'])

/** Help lists commands in the order in which a batch uses them. */
const ORDER =
  'demo init doctor plan run status attach stop resume events logs diff retry accept drop restore amend comment review report sync merge publish follow check clean skill mcp serve worker'.split(
    ' ',
  )

/** These own a run for hours. Left alone, V8 lets their garbage grow to twice the memory that they need. */
const LONG_LIVED = ['run', 'resume', 'serve']

const COMMANDS = Object.entries(FILES)
  .map(([path, load]) => ({ name: path.slice('./commands/'.length, -'.ts'.length), load }))
  .sort((a, b) => ORDER.indexOf(a.name) - ORDER.indexOf(b.name))

/** Given a command's name it loads only that one, so that start-up stays quick and a long run stays small. */
export async function buildProgram(cli: Cli, only?: string): Promise<Command> {
  const program = new Command('sheaf')
    .description(`${description}.`)
    .usage('[dir] | <command> [options]')
    .version(version)
    .addOption(new Option('--json').hideHelp())
    .helpCommand(true)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({ outputError: () => {} })
  program.argument('[dir]', 'open the app, on this repository if given').action(async (dir: string | undefined) => {
    const { openApp } = await import('./electron/open-app')
    await openApp(cli, dir, ORDER)
  })
  const named = COMMANDS.filter(({ name }) => name === only)
  for (const { name, load } of named.length > 0 ? named : COMMANDS) {
    const command = program.command(name)
    const file = await load()
    file.default(command, cli)
    command.option('--json', 'print one JSON document on stdout, and progress on stderr')
  }
  return program
}

function usageProblem(error: CommanderError, first: string | undefined): Problem {
  const message = error.message.replace(/^error: (.)/, (_, letter: string) => letter.toUpperCase()).replace('\n', ' ')
  const command = COMMANDS.some(({ name }) => name === first) ? `sheaf ${first}` : 'sheaf'
  return { code: 'usage', message, hint: `\`${command} --help\` lists what it takes.` }
}

function printProblem(cli: Cli, problem: Problem): void {
  if (cli.json) cli.result({ error: problem }, [])
  cli.progress(`${paint('red', 'Error:')} ${problem.message}\n${paint('cyan', 'Next:')} ${problem.hint}`)
}

export async function runCli(args: string[]): Promise<number> {
  // A reader that goes away, such as `head` or a closed terminal, must not end a run before its work is saved.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {})
  const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args
  const cli = createCli(flags.includes('--json'))
  // `sheaf --json status` means `sheaf status --json`.
  const [first, ...rest] = args[0] === '--json' && args[1] ? [args[1], '--json', ...args.slice(2)] : args
  if (LONG_LIVED.includes(first ?? '')) setFlagsFromString('--optimize-for-size')
  try {
    const program = await buildProgram(cli, first)
    await program.parseAsync(first === undefined ? [] : [first, ...rest], { from: 'user' })
    return cli.interrupted() ? EXIT.interrupted : cli.exitCode
  } catch (error) {
    // `sheaf help` takes its exit code from the process, where a failure is preset.
    if (error instanceof CommanderError && (error.exitCode === 0 || error.code === 'commander.help')) return EXIT.done
    if (cli.interrupted()) {
      const hint = 'Run the command again. If a run had begun, `sheaf resume` carries it on.'
      printProblem(cli, { code: 'interrupted', message: 'Interrupted.', hint })
      return EXIT.interrupted
    }
    const problem = error instanceof CommanderError ? usageProblem(error, first) : toProblem(error)
    if (problem.code === 'unexpected') openLog(ownEnv())
    logFailure(`sheaf ${first}`)(error)
    printProblem(cli, problem)
    if (process.env.SHEAF_DEBUG && error instanceof Error) cli.progress(error.stack ?? '')
    return EXIT.refused
  } finally {
    await cli.close()
  }
}
