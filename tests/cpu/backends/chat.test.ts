import { expect, test } from 'vitest'
import { messageFrom } from '../../../src/backends/chat.ts'

const request = { messages: [], tools: [{ type: 'function' as const, function: { name: 'track' } }] }
const call = '{"name": "track", "arguments": {"id": 12345678901234567891}}'
const read = { type: 'function', function: { name: 'track', arguments: '{"id":12345678901234567891}' } }

test.for([
  [`On it.\n<tool_call>${call}</tool_call>`, { content: 'On it.', tool_calls: [read] }],
  [`<tool_call>${call}</tool_call>\n<tool_call>${call}</tool_call>`, { content: null, tool_calls: [read, read] }],
  [`[${call.replace('arguments', 'parameters')}]`, { content: null, tool_calls: [read] }],
  [`<think>Which?</think>\n${call}`, { content: null, tool_calls: [read], reasoning_content: 'Which?' }],
] as const)('%j holds tool calls', ([written, message]) => {
  expect(messageFrom(written, request)).toEqual(message)
})

test.for([`<tool_call>${call}`, '<tool_call>{"name": "track"}</tool_call>', `[${call}, 3]`, `Call ${call}`])(
  '%j stays text',
  (written) => {
    expect(messageFrom(written, request)).toEqual({ content: written })
  },
)

test('with no tools, a call is text', () => {
  expect(messageFrom(call, { messages: [] })).toEqual({ content: call })
})
