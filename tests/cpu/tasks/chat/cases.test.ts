import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratch } from '../../../support/project.ts'
import { scriptedChat } from '../../../support/toy-chat.ts'
import { gate } from './support.ts'

const messages = [
  { role: 'system', content: 'Be brief.' },
  { role: 'user', content: [{ type: 'text', text: 'Where is 17?' }] },
  { role: 'assistant', content: null, tool_calls: [{ id: 'a', function: { name: 'track', arguments: '{}' } }] },
  { role: 'tool', tool_call_id: 'a', content: 'Oslo' },
]
const greedy = { temperature: 0, max_tokens: 64 }
const hello = { messages: [{ role: 'user', content: 'Hello' }] }

async function sentFor(cases: unknown, options = {}) {
  const sent: unknown[] = []
  const candidate = scriptedChat((request) => (sent.push(request), 'Fine.'))
  const result = await gate(candidate, { reference: scriptedChat(() => 'Fine.'), cases, ...options })
  return { sent, ...result }
}
const file = (name: string, text: string) => join(scratch({ [name]: text }), name)

test('a request reaches the backend whole and greedy, and the result notes what was changed', async () => {
  const kept = {
    messages,
    stop: ['\n'],
    tools: [{ type: 'function', function: { name: 'track' } }],
    presence_penalty: 1,
  }
  const { sent, notes } = await sentFor([
    {
      ...kept,
      model: 'm',
      stream: true,
      temperature: 0.7,
      top_p: 0.9,
      n: 1,
      max_completion_tokens: 9,
      tool_choice: null,
    },
  ])
  expect(sent).toEqual([{ ...kept, temperature: 0, max_tokens: 9 }])
  expect(notes).toContain("1 case made greedy, in place of the request's temperature, top_p (cases[0])")
  expect(notes).toContain('1 case sent without model, stream (cases[0])')
})

test.for([
  ['a text', () => ['Hello']],
  ['a state', () => [{ suite: 'a', state: hello }]],
  ['JSON', () => file('a.json', JSON.stringify([hello], null, 2))],
  ['one request in a JSON file', () => file('a.json', JSON.stringify(hello, null, 2))],
  ['a table of texts', () => file('a.csv', 'prompt,max_tokens\nHello,64\n')],
  ['a table of messages', () => file('a.csv', `id,messages\n4,"[{'role': 'user', 'content': 'Hello'}]"\n`)],
] as const)('%s is a case', async ([, cases]) => {
  expect((await sentFor(cases())).sent).toEqual([{ ...hello, ...greedy }])
})

test("a table's headers and numbers are read as a spreadsheet writes them", async () => {
  const { sent } = await sentFor(file('a.csv', 'Prompt,Max tokens,PRESENCE_PENALTY\nHello,9,5E-01\n'))
  expect(sent).toEqual([{ ...hello, temperature: 0, max_tokens: 9, presence_penalty: 0.5 }])
  await expect(sentFor(file('a.csv', 'prompt,Max tokens,max_tokens\nHello,9,5\n'))).rejects.toThrow('two columns')
})

test('a batch file names its cases by custom_id', async () => {
  const line = (custom_id: string, url: string) =>
    `${JSON.stringify({ custom_id, method: 'POST', url, body: hello })}\n`
  const { sent, cases } = await sentFor(file('batch.jsonl', line('first', '/v1/chat/completions')))
  expect([sent, cases]).toMatchObject([[{ ...hello, ...greedy }], [{ index: 'first', text: 'Hello' }]])
  await expect(sentFor(file('batch.jsonl', line('a', '/v1/embeddings')))).rejects.toThrow(
    'line 1 is a request to /v1/embeddings',
  )
})

test('maxTokens is for a case that has none', async () => {
  const { sent } = await sentFor([hello, { ...hello, max_tokens: 5 }], { maxTokens: 7 })
  expect(sent).toMatchObject([{ max_tokens: 7 }, { max_tokens: 5 }])
})

test('with columns, other fields are noted, and the request’s members still count', async () => {
  const { sent, notes } = await sentFor([{ ...hello, topic: 'greeting', stop: 'x' }], {
    columns: { state: 'messages' },
  })
  expect(sent).toEqual([{ ...hello, ...greedy, stop: 'x' }])
  expect(notes).toContain('1 case with fields that were not read: topic (cases[0])')
})

test.for([
  [{ ...hello, max_token: 5 }, 'unknown member "max_token". Did you mean "max_tokens"?'],
  [{ ...hello, url: 'https://example.invalid' }, 'unknown member "url"'],
  [{ ...hello, n: 2 }, 'n is 2, and a greedy request has one reply'],
  [{ ...hello, system: 'Be brief.' }, 'Make it the first of its messages'],
  [{ ...hello, functions: [{ name: 'a' }] }, 'Write it as tools'],
  [{ ...hello, tools: [{ name: 'a' }] }, 'tools must be an array in which each item is'],
  [{ ...hello, response_format: { type: 'json_schema' } }, 'response_format must be'],
  [{ ...hello, max_tokens: 5, max_completion_tokens: 6 }, 'and they differ'],
  [{ state: { ...hello, stop: 'a' }, stop: 'b' }, 'has stop both in its request and beside it'],
  [{ messages: [] }, 'messages must be a non-empty array'],
  [{ messages: [{ role: 'human', content: 'a' }] }, 'messages[0].role must be'],
  [{ messages: [{ role: 'user' }] }, 'messages[0].content must be a string'],
  [{ messages: [...hello.messages, { role: 'assistant', content: 'Hi' }] }, "ends with the assistant's message"],
  [{ question: 'Hello' }, 'has no state'],
] as const)('%j is refused', async ([row, message]) => {
  await expect(sentFor([row])).rejects.toMatchObject({
    name: 'GateInputError',
    message: expect.stringContaining(message),
  })
})
