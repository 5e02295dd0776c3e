import { join, resolve } from 'node:path'
import type { Command } from 'commander'
import { planFromFile } from '../../planning/plan'
import type { Cli } from '../context'
import { yesOption } from '../options'
import { carryOut } from '../run/carry-out'

export default function run(command: Command, cli: Cli): void {
  command
    .description('print the plan, ask, then run it')
    .argument('[spec]', 'the spec; refactor.md by default')
    .addOption(yesOption())
    .action(async (spec: string | undefined, options: { yes?: boolean }) => {
      const repo = await cli.repo()
      const plan = await planFromFile(repo, spec === undefined ? join(repo.root, 'refactor.md') : resolve(spec))
      await carryOut(cli, repo, plan, options.yes)
    })
}
