import type { Command } from 'commander'
import { planFromFile } from '../../planning/plan'
import { locateSpec } from '../../spec/file'
import type { Cli } from '../context'
import { yesOption } from '../options'
import { carryOut } from '../run/carry-out'

export default function run(command: Command, cli: Cli): void {
  command
    .description('print the plan, ask, then run it')
    .argument('[spec]', 'the spec (default: refactor.md)')
    .addOption(yesOption())
    .action(async (spec: string | undefined, options: { yes?: boolean }) => {
      const repo = await cli.repo()
      const plan = await planFromFile(repo, locateSpec(repo.root, process.cwd(), spec))
      await carryOut(cli, repo, plan, options.yes)
    })
}
