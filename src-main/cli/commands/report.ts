import type { Command } from 'commander'
import { readRun } from '../../engine/store'
import { reportOf } from '../../publish/report'
import type { Cli } from '../context'
import { runOption } from '../options'

export default function report(command: Command, cli: Cli): void {
  command
    .description("summarise a run as markdown, fit for a pull request's body")
    .addOption(runOption())
    .action(async (options: { run?: string }) => {
      const repo = await cli.repo()
      const stored = readRun(repo, options.run ?? null)
      const markdown = await reportOf(repo, stored)
      cli.result({ name: stored.view.name, markdown }, markdown)
    })
}
