import type { Command } from 'commander'
import { planFromFile } from '../../planning/plan'
import { locateSpec } from '../../spec/file'
import type { Cli } from '../context'
import { planLines } from '../plan-text'

export default function plan(command: Command, cli: Cli): void {
  command
    .description("print the plan for a spec, running none of the repository's code")
    .argument('[spec]', 'the spec (default: refactor.md)')
    .action(async (named: string | undefined) => {
      const repo = await cli.repo()
      const made = await planFromFile(repo, locateSpec(repo.root, process.cwd(), named))
      cli.result(made, planLines(made))
    })
}
