import type { Json, Message, Protocol, Step } from '../script'

function toolCall(step: Step) {
  if ('read' in step) return { name: 'Read', input: { file_path: step.read } }
  if ('edit' in step)
    return { name: 'Edit', input: { file_path: step.edit, old_string: step.from, new_string: step.to } }
  if ('shell' in step) return { name: 'Bash', input: { command: step.shell } }
  if ('answer' in step) return { name: 'StructuredOutput', input: step.answer }
  return 'tool' in step ? { name: step.tool, input: step.input } : null
}

function messagesOf({ content }: Json): Message[] {
  const blocks: Json[] = typeof content === 'string' ? [{ type: 'text', text: content }] : content
  return blocks.flatMap((block): Message[] => {
    if (block.type === 'tool_result') return [{ result: JSON.stringify(block.content) }]
    const isContext = block.text.startsWith('<system-reminder>') && !block.text.includes('<task-notification>')
    return isContext ? [] : [{ prompt: block.text }]
  })
}

/** The Messages API, for Claude Code. */
export const anthropic: Protocol = {
  path: /^\/v1\/messages(\?|$)/,
  messages: (request) => request.messages.filter(({ role }: Json) => role === 'user').flatMap(messagesOf),
  aside: (request) => (request.tools?.length ? null : '{"title":"Scripted"}'),
  reply(step, tokens, id, request) {
    const call = toolCall(step)
    const usage = { input_tokens: tokens.input, cache_read_input_tokens: tokens.cached, output_tokens: 1 }
    return [
      {
        type: 'message_start',
        message: { id: `msg_${id}`, type: 'message', role: 'assistant', model: request.model, content: [], usage },
      },
      // Two blocks, because Claude Code records a reply's usage once for each.
      ...[{ type: 'text', text: 'say' in step ? step.say : 'Working.' }, ...(call ? [call] : [])].flatMap(
        (block, index) => [
          {
            type: 'content_block_start',
            index,
            content_block:
              'text' in block
                ? { type: 'text', text: '' }
                : { type: 'tool_use', id: `toolu_${id}`, name: block.name, input: {} },
          },
          {
            type: 'content_block_delta',
            index,
            delta:
              'text' in block
                ? { type: 'text_delta', text: block.text }
                : { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
          },
          { type: 'content_block_stop', index },
        ],
      ),
      {
        type: 'message_delta',
        delta: { stop_reason: call ? 'tool_use' : 'end_turn' },
        usage: { output_tokens: tokens.output },
      },
      { type: 'message_stop' },
    ]
  },
}
