import { type Command, Option } from 'commander'
import type { CleanPreview } from '../../contract/finish'
import { formatBytes, plural } from '../../contract/format'
import { refuse } from '../../contract/problem'
import { someOf } from '../../core/plain-text'
import { shellQuote } from '../../core/shell'
import { listRuns, readRun } from '../../engine/store'
import { cleanRun, previewClean } from '../../publish/clean'
import type { Cli } from '../context'
import { runOption, yesOption } from '../options'
import { paint } from '../text'

interface Options {
  run?: string
  yes?: boolean
  all?: boolean
  unmerged?: boolean
}

const removesAnything = ({ freed, forgets, branches }: CleanPreview): boolean =>
  freed > 0 || forgets || branches.length > 0

function previewLines({ run, bytes, forgets, branches, kept, lost }: CleanPreview): string[] {
  return [
    `${paint('bold', run)} uses ${formatBytes(bytes.slots)} in slots and ${formatBytes(bytes.state)} in its journal and logs.`,
    ...(bytes.slots > 0 ? ['  Remove its slots'] : []),
    ...(branches.length > 0
      ? [`  Remove ${plural(branches.length, 'branch', 'branches')}: ${someOf(branches, 6)}`]
      : []),
    ...(forgets ? ['  Remove its journal, logs and saved attempts'] : []),
    ...kept.map(({ name, why }) => `  Keep ${name}: ${why}`),
    ...lost.map((name) => `  ${paint('red', 'Lose')} the unmerged work on ${name}`),
  ]
}

export default function clean(command: Command, cli: Cli): void {
  command
    .description('show disk use, and remove what a run made, but for unmerged work')
    .option('--unmerged', 'delete unmerged work too')
    .addOption(new Option('--all', 'every run of this repository').conflicts('run'))
    .addOption(runOption())
    .addOption(yesOption())
    .action(async ({ run, yes, all, unmerged = false }: Options) => {
      const repo = await cli.repo()
      const runs = run === undefined ? listRuns(repo).slice(0, all ? undefined : 1) : [readRun(repo, run)]
      if (runs.length === 0)
        return cli.result({ runs: [] }, 'This repository has no runs, so there is nothing to remove.')
      const live = runs.find(({ view }) => view.state === 'running')
      if (live) refuse('run-owned', `${live.view.name} is running.`, 'Stop it or let it finish, then clean.')
      const previews: CleanPreview[] = []
      for (const stored of runs) previews.push(await previewClean(repo, stored, { unmerged }))
      cli.print(previews.flatMap(previewLines))
      if (previews.some(removesAnything)) await cli.approve('Go ahead?', yes)

      const results: CleanPreview[] = []
      for (const stored of runs) results.push(await cleanRun(repo, stored, { unmerged }))
      const freed = results.reduce((total, each) => total + each.freed, 0)
      const scope = all ? ' --all' : run === undefined ? '' : ` --run ${shellQuote(run)}`
      cli.result({ runs: results }, [
        results.some(removesAnything)
          ? `Removed${freed > 0 ? `, which freed ${formatBytes(freed)}` : ''}.`
          : 'There is nothing to remove.',
        ...(results.some(({ forgets }) => !forgets) ? [`\`sheaf clean${scope} --unmerged\` deletes the rest.`] : []),
      ])
    })
}
