import { type Command, Option } from 'commander'
import type { MergeMethod, MergePreview } from '../../contract/finish'
import { formatSize, plural } from '../../contract/format'
import { openRun } from '../../engine/runs'
import { readRun } from '../../engine/store'
import { mergeRun, previewMerge } from '../../publish/merge'
import type { Cli } from '../context'
import { commitLines, warningLines } from '../finish-text'
import { runOption, yesOption } from '../options'
import { paint } from '../text'

interface Options {
  run?: string
  yes?: boolean
  ff?: boolean
  squash?: boolean
  message?: string
}

const VERBS: Record<MergeMethod, string> = { ff: 'Fast-forward', merge: 'Merge into', squash: 'Squash into' }

function previewLines({ into, commits, size, moved, warnings }: MergePreview, branch: string): string[] {
  return [
    `${branch} has ${plural(commits.length, 'commit')} for ${paint('bold', into)}: ${plural(size.files, 'file')}, ${formatSize(size)}`,
    ...commitLines(commits),
    ...(moved
      ? [
          `${into} has moved, so the run is first put on top of it and checked again. A conflict goes to its slice's agent.`,
        ]
      : []),
    ...warningLines(warnings),
  ]
}

export default function merge(command: Command, cli: Cli): void {
  command
    .description('merge what has landed into the branch that is checked out')
    .addOption(new Option('--ff', 'fast-forward, keeping one commit per slice (the default)'))
    .addOption(new Option('--no-ff', 'add a merge commit'))
    .addOption(new Option('--squash', 'make one commit of the whole change').conflicts('ff'))
    .option('-m, --message <text>', 'the message of the merge or squash commit')
    .addOption(runOption())
    .addOption(yesOption())
    .action(async (options: Options) => {
      const how: MergeMethod = options.squash ? 'squash' : (options.ff ?? !options.message) ? 'ff' : 'merge'
      const repo = await cli.repo()
      const stored = readRun(repo, options.run ?? null)
      const { name, branch, state } = stored.view
      const preview = await previewMerge(repo, stored)
      if (!preview.alreadyMerged) {
        cli.print(previewLines(preview, branch))
        await cli.approve(`${VERBS[how]} ${preview.into}?`, options.yes)
      }
      const signal = cli.interruption()
      const mayCheck = !preview.alreadyMerged && (preview.moved || state === 'finished')
      const run = await openRun(repo, name, { mode: mayCheck ? 'unattended' : 'record' })
      const request = { how, tip: preview.tip, message: options.message, onProgress: cli.progress, signal }
      const result = await mergeRun(repo, run, request).finally(() => run.close())
      cli.result({ name, ...result }, [
        result.alreadyMerged
          ? `${result.into} already has everything that landed.`
          : `${paint('green', 'Merged.')} ${result.into} is now at ${result.commit.slice(0, 10)}.`,
        `${paint('cyan', 'Next:')} \`sheaf clean\` removes what the run left behind.`,
      ])
    })
}
