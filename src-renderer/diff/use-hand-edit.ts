import { useState } from 'react'
import type { FileChange } from '../../src-main/contract/checks'
import { type FileSides, isPlainFile } from '../../src-main/contract/review'
import { request } from '../bridge'
import { useCommand } from '../commands/registry'
import { attempt, showNote } from '../store/problems'
import type { ShownDiff } from './DiffEditor'
import { type LineChange, hunkAt, withoutHunk } from './hunks'
import { useDrafts } from './pane-notes'

export interface LoadedFile {
  change: FileChange
  sides: FileSides
}

interface HandEditInput extends LoadedFile {
  pane: string
  shown: ShownDiff | null
  /** Why nothing can be written now. */
  locked: string | null
  /** Resolves when the diff has been read again. */
  onWritten: () => Promise<void>
}

/** Offers the commands that change a file by hand. */
export function useHandEdit({ pane, change, sides, shown, locked, onWritten }: HandEditInput) {
  const [drafts, keepDrafts] = useDrafts(pane)
  const [writing, setWriting] = useState(false)
  const { path } = change
  const draft = drafts.find((each) => each.change.path === path)
  const seen = { pane, path, blob: change.newBlob }
  const saved = sides.after.kind === 'text' ? sides.after.text : null
  const keepText = (text: string | null): void =>
    keepDrafts((all) => [...all.filter((each) => each.change.path !== path), { change, text }])
  const discard = (): void => keepDrafts((all) => all.filter((each) => each.change.path !== path))

  async function write(work: Promise<void>, done: string): Promise<void> {
    setWriting(true)
    if (await attempt(work)) {
      await onWritten()
      discard()
      showNote(`${done} The slice is being checked again.`)
    }
    setWriting(false)
  }

  const plain = isPlainFile(change.oldMode) && isPlainFile(change.newMode)
  const busy = writing ? 'Saving…' : null
  const noWrite = locked ?? busy ?? (plain ? null : 'A link or a submodule can be changed only in the slot')
  const noRevert = noWrite ?? (draft ? 'Save or discard your edit first' : null)
  const whole = sides.before.kind !== 'text' || saved === null
  const noHunk = noRevert ?? (whole ? 'This file can be reverted only as a whole' : null)
  const noDraft = draft ? null : 'No file is being edited'

  function revertHunk(hunk: LineChange | undefined): void {
    if (!shown || !hunk) return showNote('Put the cursor in a change first.')
    void write(request('diff.save', { ...seen, text: withoutHunk(shown.before, shown.after, hunk) }), 'Hunk reverted.')
  }

  function revertAtCursor(): void {
    const line = shown?.editor.getModifiedEditor().getPosition()?.lineNumber ?? 0
    revertHunk(hunkAt(shown?.editor.getLineChanges() ?? [], line))
  }

  function save(): unknown {
    const text = draft?.text ?? null
    return text === null ? discard() : write(request('diff.save', { ...seen, text }), 'Saved.')
  }

  function edit(): void {
    if (!draft) keepText(null)
    shown?.editor.getModifiedEditor().focus()
  }

  useCommand('diff.edit', edit, noWrite ?? (saved === null ? 'This is not a text file' : null))
  useCommand('diff.save', save, noDraft ?? locked ?? busy)
  useCommand('diff.discard', discard, noDraft ?? busy)
  useCommand('diff.revert-hunk', revertAtCursor, noHunk)
  useCommand('diff.revert-file', () => write(request('diff.revert', seen), 'File reverted.'), noRevert)

  return {
    revertHunk: noHunk === null ? revertHunk : null,
    editing:
      draft && saved !== null
        ? {
            text: draft.text ?? saved,
            saving: writing,
            onChange: (text: string) => keepText(text === saved ? null : text),
          }
        : null,
  }
}
