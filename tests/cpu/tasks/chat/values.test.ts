import { expect, test } from 'vitest'
import { scriptedChat } from '../../../support/toy-chat.ts'
import { checkOf, gate, redIn } from './support.ts'

const parameters = {
  type: 'object',
  properties: { order: { type: 'integer' }, note: { type: 'string' } },
  required: ['order'],
  additionalProperties: false,
}
const tools = ['track', 'refund'].map((name) => ({ type: 'function', function: { name, parameters } }))
const messages = [{ role: 'user', content: 'Where is order 17?' }]
const calling = (...calls: [name: string, values: string][]) =>
  scriptedChat(() => ({
    message: {
      content: null,
      tool_calls: calls.map(([name, values]) => ({ id: String(Math.random()), function: { name, arguments: values } })),
    },
  }))
const saying = (content: string, finish_reason = 'stop') =>
  scriptedChat(() => ({ message: { content }, finish_reason }))

const reference = calling(['track', '{"order":17,"note":"a"}'], ['refund', '{"order":18}'])
const run = (candidate: ReturnType<typeof calling>, members = {}, options = {}) =>
  gate(candidate, { reference, cases: [{ messages, tools, ...members }], ...options })

test('key order, spacing, call ids and the order of parallel calls do not count', async () => {
  const result = await run(calling(['refund', '{ "order": 18 }'], ['track', '{"note": "\\u0061", "order": 17}']))
  expect(result).toMatchObject({ pass: true, measured: { minMatchRate: 1, minValidRate: 1 } })
  expect(checkOf(result, 'replies').status).toBe('not-run')
})

test.for([
  ['{"order":-18}', ['values'], 'has -18 at refund.order, and the reference 18'],
  ['{"order":"18"}', ['valid', 'values'], 'calls refund against its schema: /order must be integer'],
  ['{"order":18,"x":1}', ['valid', 'values'], 'must NOT have additional properties (x)'],
  ['{"order":18', ['valid', 'values'], 'calls refund with arguments that are no JSON object'],
] as const)('the arguments %s are red', async ([values, red, message]) => {
  const result = await run(calling(['track', '{"order":17,"note":"a"}'], ['refund', values]))
  expect(redIn(result)).toEqual(red)
  expect(checkOf(result, red[0]).message).toContain(message)
})

test('a call that came as text is red', async () => {
  const result = await run(saying('<tool_call>{"name":"track"}</tool_call>'))
  expect(checkOf(result, 'values').message).toContain('calls no tool, and the reference refund, track')
})

test.for([
  [{ tools: tools.slice(1) }, "calls track, which is not among the request's tools"],
  [{ tool_choice: 'none' }, 'calls a tool, and tool_choice is none'],
  [{ tool_choice: { type: 'function', function: { name: 'track' } } }, 'calls refund, and tool_choice names track'],
  [{ parallel_tool_calls: false }, 'makes 2 calls, and parallel_tool_calls is false'],
] as const)(
  'calls that break the request are red, though the reference makes them too: %o',
  async ([members, message]) => {
    const result = await run(calling(['track', '{"order":17,"note":"a"}'], ['refund', '{"order":18}']), members)
    expect(redIn(result)).toEqual(['valid'])
    expect(checkOf(result, 'valid').message).toContain(`${message}. The reference's is invalid too`)
  },
)

test('a required call that neither side makes is red', async () => {
  expect(redIn(await run(saying('Hi'), { tool_choice: 'required' }, { reference: saying('Hi') }))).toEqual(['valid'])
})

test.for([
  ['{ "order": 17.0 }', 'stop', [], ''],
  ['{"order":71}', 'stop', ['values'], 'has 71 at .order'],
  ['{}', 'stop', ['valid', 'values'], "must have required property 'order'"],
  ['```json\n{"order":17}\n```', 'stop', ['valid', 'values'], 'writes no JSON'],
  ['{ "order', 'length', ['valid', 'values'], 'is cut by max_tokens, and writes no JSON'],
] as const)('with a response_format, %j', async ([content, finish, red, message]) => {
  const response_format = { type: 'json_schema', json_schema: { name: 'order', schema: parameters } }
  const result = await gate(saying(content, finish), {
    reference: saying('{"order":17}'),
    cases: [{ messages, response_format }],
  })
  expect([result.pass, redIn(result)]).toEqual([red.length === 0, red])
  expect(checkOf(result, red[0] ?? 'valid').message).toContain(message)
})

test('minMatchRate excuses other values, and never invalid ones', async () => {
  const cases = ['1', '2'].map((content) => ({ messages: [{ role: 'user', content }], tools }))
  const second = (values: string) =>
    scriptedChat(({ messages }) => ({
      tool_calls: [{ function: { name: 'track', arguments: messages[0].content === '1' ? '{"order":1}' : values } }],
    }))
  const options = { reference: second('{"order":2}'), cases, limits: { minMatchRate: 0.5 } }
  expect(redIn(await gate(second('{"order":3}'), options))).toEqual([])
  expect(redIn(await gate(second('{}'), options))).toEqual(['valid'])
})

test('an older draft is followed where $schema names it, and a schema that is none is refused', async () => {
  const schema = { type: 'array', items: [{ type: 'string' }] }
  const withSchema = (one: object) =>
    gate(saying('[1]'), {
      reference: saying('["a"]'),
      cases: [{ messages, response_format: { type: 'json_object', schema: one } }],
    })
  expect(redIn(await withSchema({ ...schema, $schema: 'http://json-schema.org/draft-07/schema#' }))).toContain('valid')
  expect(redIn(await withSchema({ type: 'array', minItems: 9, $async: true }))).toContain('valid')
  await expect(withSchema({ type: 'list' })).rejects.toThrow('the response_format of cases/0 is no JSON Schema')
})
