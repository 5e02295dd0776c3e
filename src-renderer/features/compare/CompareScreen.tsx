import '../../diff/diff.css'
import './compare.css'
import { ChevronLeft, ChevronRight, UnfoldVertical } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { FileChange } from '../../../src-main/contract/checks'
import type { CandidateView, SliceView } from '../../../src-main/contract/run'
import { request } from '../../bridge'
import { CommandButton, IconCommand } from '../../commands/CommandButton'
import { useCommand } from '../../commands/registry'
import { textsOf } from '../../diff/SideSummary'
import { useAnswer } from '../../diff/use-answer'
import { useChanges } from '../../diff/use-changes'
import type { LoadedFile } from '../../diff/use-hand-edit'
import { changesAgainst } from '../../diff/versions'
import { Empty, Loading } from '../../ui/Empty'
import { plural } from '../../ui/format'
import { ProblemCard } from '../../ui/ProblemCard'
import { CandidateCard } from './CandidateCard'
import { CandidateDiff } from './CandidateDiff'
import { comparedFiles } from './differences'
import { createScrollLink } from './linked-scrolling'

type FilesOf = (candidate: CandidateView) => FileChange[]

function remarkOn(candidate: CandidateView, ranked: readonly CandidateView[], filesOf: FilesOf): string {
  const [first] = ranked
  if (candidate.activity !== 'idle' || !first) return candidate.attention?.message ?? ''
  if (candidate.verdict !== 'passed' && candidate.reason) return candidate.reason
  if (candidate.rank === null) return 'Ranked once all have finished'
  if (candidate === first) {
    if (candidate.verdict !== 'passed') return 'None passed'
    const lines = ({ size }: CandidateView): number => (size ? size.added + size.removed : 0)
    const rivals = ranked.slice(1).filter(({ verdict }) => verdict === 'passed')
    if (rivals.length === 0) return 'The only one that passed'
    return rivals.every((rival) => lines(rival) >= lines(first))
      ? 'Smallest passing change'
      : 'Fewest warnings or files'
  }
  const count = comparedFiles([filesOf(first), filesOf(candidate)]).filter((file) => file.differs).length
  return count === 0 ? `The same as ${first.number}` : `Differs from ${first.number} in ${plural(count, 'file')}`
}

/** Each candidate's diff of one file, and beside it the texts that the others ended with. */
async function loadFiles(changes: [candidate: number, change: FileChange | undefined][]) {
  const files = await Promise.all(
    changes.map(
      async ([, change]): Promise<LoadedFile | undefined> =>
        change && { change, sides: await request('diff.sides', change) },
    ),
  )
  const texts = files.map((file) => file && textsOf(file.sides))
  const untouched = texts.find(Boolean)?.before ?? ''
  const results = texts.map((pair) => pair?.after ?? untouched)
  return new Map(changes.map(([number], at) => [number, { file: files[at], others: results.toSpliced(at, 1) }]))
}

function Candidates({ slice }: { slice: SliceView }): ReactNode {
  const changes = useChanges(slice.candidates)
  const [wanted, setWanted] = useState<string | null>(null)
  const [against, setAgainst] = useState<number | null>(null)
  const [folded, setFolded] = useState(true)
  const [link] = useState(createScrollLink)
  const ranked = slice.candidates.toSorted((a, b) => (a.rank ?? a.number) - (b.rank ?? b.number))
  const filesOf: FilesOf = ({ pane }) => changes.value?.get(pane)?.files ?? []
  const files = comparedFiles(ranked.map(filesOf))
  const at = Math.max(
    0,
    files.findIndex(({ path }) => path === wanted),
  )
  const path = files[at]?.path
  const yardstick = ranked.find(({ number }) => number === against)
  const pairs = ranked.map((candidate): [number, FileChange | undefined] => {
    const own = filesOf(candidate)
    const shown = yardstick && yardstick !== candidate ? changesAgainst(filesOf(yardstick), own) : own
    return [candidate.number, shown.find((file) => file.path === path)]
  })
  const loaded = useAnswer(JSON.stringify(pairs), () => loadFiles(pairs))

  const step = (by: number): void => setWanted(files.at((at + by) % files.length)?.path ?? null)
  const noFile = path === undefined ? 'No candidate has changed a file' : null
  const choices = [null, ...slice.candidates.map(({ number }) => number)]
  useCommand('diff.next-file', () => step(1), noFile)
  useCommand('diff.previous-file', () => step(-1), noFile)
  useCommand('diff.fold', () => setFolded(!folded), noFile)
  useCommand('compare.against', () => setAgainst(choices[choices.indexOf(against) + 1] ?? null), noFile)

  function body(candidate: CandidateView): ReactNode {
    const entry = loaded.value?.get(candidate.number)
    const isYardstick = candidate === yardstick
    if (entry?.file) {
      const common = isYardstick ? 'after' : 'before'
      return <CandidateDiff {...entry.file} others={entry.others} common={common} folded={folded} link={link} />
    }
    if (!changes.value || !loaded.current) return <Loading />
    if (yardstick && !isYardstick) return <Empty title={`The same as candidate ${yardstick.number}`} />
    if (candidate.activity !== 'idle') return <Empty title="No changes here yet" />
    return <Empty title={path === undefined ? 'No changes' : 'Left this file as it was'} />
  }

  const problem = changes.problem ?? loaded.problem
  const differing = files.filter((file) => file.differs).length
  return (
    <div className="compare">
      <div className="compare-bar">
        <IconCommand id="diff.previous-file">
          <ChevronLeft size={14} />
        </IconCommand>
        <select
          className="input mono"
          aria-label="File"
          value={path ?? ''}
          onChange={({ target }) => setWanted(target.value)}
        >
          {path === undefined && <option value="">No files yet</option>}
          {files.map((file) => (
            <option key={file.path} value={file.path}>
              {file.differs ? '≠' : '='} {file.path}
            </option>
          ))}
        </select>
        <IconCommand id="diff.next-file">
          <ChevronRight size={14} />
        </IconCommand>
        <span className="dim grow clip">
          {path !== undefined && `${at + 1} of ${plural(files.length, 'file')} · `}
          {path !== undefined &&
            (differing > 0 ? (
              <span className="own-key">
                {differing} {differing === 1 ? 'differs' : 'differ'}
              </span>
            ) : (
              'all alike'
            ))}
        </span>
        <IconCommand id="diff.fold" pressed={!folded}>
          <UnfoldVertical size={14} />
        </IconCommand>
        <div role="group" aria-label="Compare against" className="compare-against">
          <span className="dim">Against</span>
          {choices.map((choice) => (
            <button
              key={choice ?? 0}
              type="button"
              className="tab"
              aria-pressed={choice === against}
              onClick={() => setAgainst(choice)}
            >
              {choice ?? 'the start'}
            </button>
          ))}
        </div>
      </div>
      {problem && <ProblemCard problem={problem} />}
      <div className="compare-cards">
        {ranked.map((candidate) => (
          <CandidateCard
            key={candidate.pane}
            slice={slice}
            candidate={candidate}
            remark={changes.value ? remarkOn(candidate, ranked, filesOf) : ''}
          >
            {body(candidate)}
          </CandidateCard>
        ))}
      </div>
    </div>
  )
}

export function CompareScreen({ slice }: { slice: SliceView }): ReactNode {
  if (slice.candidates.length > 1) return <Candidates key={slice.id} slice={slice} />
  return (
    <Empty title="This slice has one candidate">
      <CommandButton id="slice.best-of-3" />
    </Empty>
  )
}
