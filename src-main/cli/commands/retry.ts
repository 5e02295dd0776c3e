import type { Command } from 'commander'
import type { Cli } from '../context'
import { runOption } from '../options'
import { decide } from '../run/decide'

export default function retry(command: Command, cli: Cli): void {
  command
    .description('give a slice another attempt')
    .argument('<slice>', 'its id')
    .option('--note <text>', 'advice for the agent')
    .addOption(runOption())
    .action((slice: string, { run, note }: { run?: string; note?: string }) =>
      decide(cli, {
        slice,
        run,
        commands: ({ id }) => [{ type: 'retry', slice: id, note }],
        outcome: ({ id }) => `${id} gets another attempt${note ? ', with your note' : ''}.`,
      }),
    )
}
