import type { ShownDiff } from '../../diff/DiffEditor'
import type { monaco } from '../../diff/monaco'

interface Member {
  diff: ShownDiff['editor']
  /** The side of its diff whose text is the same in every member. */
  common: monaco.editor.ICodeEditor
}

export interface ScrollLink {
  /** Returns the way to leave. */
  join(diff: Member['diff'], common: 'before' | 'after'): () => void
}

/** Candidates add different numbers of lines, so they are kept level by a line that they share, not by pixels. */
export function createScrollLink(): ScrollLink {
  const members = new Set<Member>()
  let leading = false

  function lead(leader: Member): void {
    const line = leader.common.getVisibleRanges()[0]?.startLineNumber ?? 1
    const from = leader.diff.getModifiedEditor()
    const offset = from.getScrollTop() - leader.common.getTopForLineNumber(line)
    for (const { diff, common } of members) {
      if (diff === leader.diff) continue
      const scrollTop = from.getScrollTop() === 0 ? 0 : common.getTopForLineNumber(line) + offset
      diff.getModifiedEditor().setScrollTop(scrollTop)
    }
  }

  return {
    join(diff, side) {
      const member = { diff, common: side === 'before' ? diff.getOriginalEditor() : diff.getModifiedEditor() }
      members.add(member)
      const listener = diff.getModifiedEditor().onDidScrollChange(({ scrollTopChanged }) => {
        // Loading and folding scroll too, but only the editor that the person is using may lead.
        if (leading || !scrollTopChanged || !diff.getContainerDomNode().matches(':hover, :focus-within')) return
        leading = true
        // By then Monaco has brought the diff's other side along.
        queueMicrotask(() => {
          if (members.has(member)) lead(member)
          leading = false
        })
      })
      return () => {
        members.delete(member)
        listener.dispose()
      }
    },
  }
}
