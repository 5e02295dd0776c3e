import { z } from 'zod'
import type { Usage } from '../contract/run'
import { oneLine, soundsLikeProvider } from './trouble'
import { parseAs } from './tui/json-lines'
import type { AgentAnswer, AgentQuestion } from './types'

const AnyObject = z.record(z.string(), z.unknown())

/** For a CLI that cannot hold its model to a schema. */
export function withSchemaInPrompt(question: AgentQuestion): AgentQuestion {
  const request = 'End with one JSON object that matches this JSON Schema, and write nothing after it:'
  return { ...question, prompt: `${question.prompt}\n\n${request}\n\n${JSON.stringify(question.schema)}\n` }
}

/** The object that a reply ends with, whether bare, in a code fence, or after some words. */
export function answerIn(reply: string, usage: Usage | null): AgentAnswer {
  const end = reply.lastIndexOf('}') + 1
  for (let start = reply.indexOf('{'); start >= 0 && start < end; start = reply.indexOf('{', start + 1)) {
    const value = parseAs(AnyObject, reply.slice(start, end))
    if (value) return { type: 'structured', value, usage }
  }
  return {
    type: 'no-answer',
    message: oneLine(`The agent did not answer in the form asked for. It said: ${reply}`),
    usage,
  }
}

export function failureOf(title: string, reason: string): AgentAnswer {
  const message = oneLine(`${title}: ${reason.slice(-1000) || 'it ended without a word'}`)
  return { type: soundsLikeProvider(reason) ? 'provider-trouble' : 'no-answer', message }
}

export function rowsIn<T>(shape: z.ZodType<T>, output: string): T[] {
  return output.split('\n').flatMap((line) => {
    const row = parseAs(shape, line)
    return row === null ? [] : [row]
  })
}
