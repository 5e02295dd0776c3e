/** One reply of the scripted model. Each protocol turns it into the tool call that its CLI understands. */
export type Step =
  | { read: string }
  | { edit: string; from: string; to: string }
  | { shell: string }
  /** A tool that only one CLI has. */
  | { tool: string; input: object }
  /** The structured answer to a read-only call. */
  | { answer: object }
  | { say: string }
  /** An HTTP error. */
  | { fail: number }

export interface Turn {
  /** Every message that the user has sent in this conversation. */
  prompts: string[]
  /** The last of them. */
  prompt: string
  /** What the tools have returned since. */
  results: string[]
}

/** The steps of a turn, asked for again at every request. The model says "Done." when they run out. */
export type Script = (turn: Turn) => Step[] | Promise<Step[]>

/** Some CLIs refuse to edit a file that they have not read. */
export const edit = (path: string, from: string, to: string): Step[] => [{ read: path }, { edit: path, from, to }]

export interface Tokens {
  input: number
  output: number
  cached: number
}

export type Json = ReturnType<typeof JSON.parse>
export type Message = { prompt: string } | { result: string }

export interface Protocol {
  path: RegExp
  /** The conversation, without the context that the CLI adds by itself. */
  messages(request: Json): Message[]
  /** The reply to a request that the CLI makes for itself, such as for a title. */
  aside(request: Json): string | null
  /** Server-sent events. */
  reply(step: Exclude<Step, { fail: number }>, tokens: Tokens, id: string, request: Json): Json[]
}
