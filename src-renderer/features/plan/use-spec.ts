import { useLayoutEffect, useRef } from 'react'
import type { PlanEdit } from '../../../src-main/contract/plan-draft'
import type { SpecFile } from '../../../src-main/contract/plan-view'
import { request } from '../../bridge'
import { useKept } from '../../diff/kept'

interface Unsaved {
  text: string
  /** The file's text when the editing began. */
  over: string
}

export interface SpecText {
  text: string
  unsaved: boolean
  /** The file changed on disk under the unsaved text. */
  overtaken: boolean
  setText(text: string): void
  /** Changes the front matter in the editor. The file changes only when it is saved. */
  apply(edit: PlanEdit): Promise<void>
  save(options?: { overwrite: boolean }): Promise<void>
  discard(): void
}

/** The spec as the person has it now: the file, or what they have typed over it. */
export function useSpec(file: SpecFile, reread: () => Promise<void>): SpecText {
  const [kept, keep] = useKept<Unsaved | null>(`spec ${file.path}`, null)
  const unsaved = kept?.text === file.text ? null : kept
  const text = unsaved?.text ?? file.text
  const latest = useRef(text)
  useLayoutEffect(() => {
    latest.current = text
  })
  const setText = (next: string): void =>
    keep((old) =>
      next === file.text ? null : { text: next, over: old && old.text !== file.text ? old.over : file.text },
    )
  return {
    text,
    unsaved: unsaved !== null,
    overtaken: unsaved !== null && file.missing === null && unsaved.over !== file.text,
    setText,
    async apply(edit) {
      // If the text changed while the edit was worked out, it is worked out again, so that neither is lost.
      for (;;) {
        const before = latest.current
        const after = await request('plan.edit', { text: before, edit })
        if (latest.current !== before) continue
        latest.current = after
        return setText(after)
      }
    },
    async save(options) {
      try {
        await request('plan.save', { text, over: options?.overwrite ? file.text : (unsaved?.over ?? file.text) })
      } finally {
        await reread()
      }
      keep((old) => (old && old.text !== text ? { text: old.text, over: text } : null))
    },
    discard: () => keep(() => null),
  }
}
