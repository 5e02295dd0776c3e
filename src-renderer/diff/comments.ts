export interface Comment {
  id: string
  path: string
  /** Null for a comment on the whole file. */
  line: number | null
  /** The line as it read when the comment was begun. */
  code: string
  text: string
}

export const written = (comments: readonly Comment[]): Comment[] => comments.filter(({ text }) => text.trim() !== '')

/** Where the comment's line is now: the nearest that reads the same, or else its old number. */
export function lineNow(comment: Comment, lines: readonly string[]): number {
  const was = comment.line ?? 1
  const same = lines.flatMap((text, index) => (text === comment.code ? index + 1 : []))
  return same.sort((a, b) => Math.abs(a - was) - Math.abs(b - was))[0] ?? Math.min(was, lines.length)
}

const MAX_QUOTE = 300

const quoted = ({ code }: Comment): string[] => (code.trim() ? [`> ${code.trim().slice(0, MAX_QUOTE)}`] : [])

/** All of a pane's comments as one message for its agent, in the order of the diff. */
export function messageFor(comments: readonly Comment[]): string {
  const ordered = written(comments).sort((a, b) => a.path.localeCompare(b.path) || (a.line ?? 0) - (b.line ?? 0))
  const parts = ordered.map((comment) =>
    [comment.line ? `${comment.path}:${comment.line}` : comment.path, ...quoted(comment), comment.text.trim()].join(
      '\n',
    ),
  )
  return ['A reviewer commented on your change. Address each comment.', ...parts].join('\n\n')
}

/** The comments as rules for every slice, to which the file and the line would mean nothing. */
export function amendmentFor(comments: readonly Comment[]): string {
  const rule = (comment: Comment): string =>
    [comment.text.trim(), ...quoted(comment).map((quote) => `This was said of:\n${quote}`)].join('\n')
  return written(comments).map(rule).join('\n\n')
}
