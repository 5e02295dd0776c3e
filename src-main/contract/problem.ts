/** What failed, why, and the next step. The CLI prints it and the app shows the same text. */
export interface Problem {
  code: string
  message: string
  hint: string
}

export class ProblemError extends Error {
  constructor(readonly problem: Problem) {
    super(problem.message)
  }
}

export function refuse(code: string, message: string, hint: string): never {
  throw new ProblemError({ code, message, hint })
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function toProblem(error: unknown): Problem {
  if (error instanceof ProblemError) return error.problem
  const message = messageOf(error)
  if (/ENOSPC|No space left on device|database or disk is full/.test(message)) {
    return { code: 'disk-full', message: `The disk is full: ${message}`, hint: 'Free some space, then try again.' }
  }
  return { code: 'unexpected', message, hint: 'Try again. If it happens again, report it with this message.' }
}
