import type { Json, Message, Protocol, Step } from '../script'

function partFor(step: Step) {
  const call = (name: string, args: object) => ({ functionCall: { name, args } })
  if ('read' in step) return call('read_file', { file_path: step.read })
  if ('edit' in step)
    return call('replace', { file_path: step.edit, instruction: 'Edit.', old_string: step.from, new_string: step.to })
  if ('shell' in step) return call('run_shell_command', { command: step.shell })
  if ('tool' in step) return call(step.tool, step.input)
  return { text: 'say' in step ? step.say : JSON.stringify('answer' in step && step.answer) }
}

function messagesOf({ parts }: Json): Message[] {
  const results = parts.filter((part: Json) => part.functionResponse)
  if (results.length > 0) return results.map((part: Json) => ({ result: JSON.stringify(part.functionResponse) }))
  return parts.flatMap(({ text }: Json) => (text.startsWith('<session_context>') ? [] : [{ prompt: text }]))
}

/** The Gemini API, for Gemini CLI. */
export const google: Protocol = {
  path: /^\/v1beta\/models\/.+:(streamG|g)enerateContent/,
  messages: (request) => request.contents.filter(({ role }: Json) => role === 'user').flatMap(messagesOf),
  aside: (request) => (request.tools?.length ? null : '{}'),
  reply: (step, { input, output, cached }) => [
    {
      candidates: [{ content: { role: 'model', parts: [partFor(step)] }, finishReason: 'STOP' }],
      usageMetadata: {
        promptTokenCount: input + cached,
        cachedContentTokenCount: cached,
        candidatesTokenCount: output - 2,
        thoughtsTokenCount: 2,
        totalTokenCount: input + cached + output,
      },
    },
  ],
}
