import type { Json, Message, Protocol, Step } from '../script'

function deltaFor(step: Step, id: string) {
  const call = (name: string, input: object) => ({
    tool_calls: [{ index: 0, id, type: 'function', function: { name, arguments: JSON.stringify(input) } }],
  })
  if ('read' in step) return call('read', { filePath: step.read })
  if ('edit' in step) return call('edit', { filePath: step.edit, oldString: step.from, newString: step.to })
  if ('shell' in step) return call('bash', { command: step.shell, description: 'Run it' })
  if ('tool' in step) return call(step.tool, step.input)
  return { content: 'say' in step ? step.say : JSON.stringify('answer' in step && step.answer) }
}

function messagesOf({ role, content }: Json): Message[] {
  const text = typeof content === 'string' ? content : content?.map((part: Json) => part.text).join('')
  if (role === 'tool') return [{ result: text }]
  return role === 'user' ? [{ prompt: text }] : []
}

/** The Chat Completions API, for OpenCode. */
export const chat: Protocol = {
  path: /^\/v1\/chat\/completions$/,
  messages: (request) => request.messages.flatMap(messagesOf),
  aside: (request) => (request.tools?.length ? null : 'Scripted'),
  reply(step, { input, output, cached }, id) {
    const delta = deltaFor(step, id)
    const usage = {
      prompt_tokens: input + cached,
      prompt_tokens_details: { cached_tokens: cached },
      completion_tokens: output,
    }
    return [
      { id, choices: [{ index: 0, delta: { role: 'assistant', ...delta } }] },
      { id, choices: [{ index: 0, delta: {}, finish_reason: 'content' in delta ? 'stop' : 'tool_calls' }], usage },
      '[DONE]',
    ]
  },
}
