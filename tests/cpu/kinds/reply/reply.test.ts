import fc from 'fast-check'
import { expect, test } from 'vitest'
import { compareReplies } from '../../../../src/core.ts'
import { readJson, writeJson } from '../../../../src/kinds/reply/json-value.ts'

const call = (name: string, values: unknown, id = 'a') => ({
  id,
  type: 'function',
  function: { name, arguments: values },
})
const message = { role: 'assistant', content: null, tool_calls: [call('track', '{"order": 17}')], refusal: null }
const choice = { index: 0, message, logprobs: null, finish_reason: 'tool_calls' }
const completion = { id: 'x', object: 'chat.completion', created: 1, choices: [choice], usage: { prompt_tokens: 3 } }
const ollama = {
  model: 'm',
  message: { role: 'assistant', content: '', tool_calls: [{ function: { name: 'track', arguments: { order: 17 } } }] },
  done: true,
}

test.for([completion, choice, message, { message }, ollama])('a reply is read as it came: %#', (reply) => {
  expect(reply).toAgreeOnReply(completion)
  expect([reply, 'Hi']).toAgreeOnReply([choice, { content: 'Hi' }])
  expect({ first: reply }).toAgreeOnReply({ first: message })
  expect(reply).not.toAgreeOnReply({ tool_calls: [call('track', '{"order": 71}')] })
})

test('a case that is named as a member is still a case', () => {
  expect({ message, other: 'Hi' }).not.toAgreeOnReply({ message, other: 'Bye' })
  expect({ content: 'Hi', other: 'Hi' }).not.toAgreeOnReply({ content: 'Hi', other: 'Bye' })
})

test.for([
  ['{"a":1,"b":[1.50,true]}', '{ "b": [15e-1, true],\n "a": 1.0 }', true],
  ['{"a":1}', '{"a":"1"}', false],
  ['{"a":-1.5}', '{"a":1.5}', false],
  ['{"a":"-1.5"}', '{"a":"15"}', false],
  ['{"a":9007199254740993}', '{"a":9007199254740992}', false],
  ['{"a":0.10000000000000001}', '{"a":0.1}', false],
  ['{"a":1e400}', '{"a":2e400}', false],
  ['{"a":null}', '{}', false],
  ['[1,2]', '[2,1]', false],
  ['{"__proto__":1}', '{"__proto__":2}', false],
] as const)('%s and %s are equal: %s', ([one, other, equal]) => {
  expect(compareReplies(one, other).pass).toBe(equal)
  expect(
    compareReplies({ tool_calls: [call('f', `{"v":${one}}`)] }, { tool_calls: [call('f', `{"v":${other}}`, 'b')] })
      .pass,
  ).toBe(equal)
})

test('JSON is written back with its value', () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      const text = JSON.stringify(value, null, 1)
      expect(JSON.parse(writeJson(readJson(text) as never))).toEqual(JSON.parse(text))
    }),
  )
})

test('parallel calls count in any order, and each as often as it is made', () => {
  const [a, b] = [call('f', '{"n":1}'), call('f', '{"n":2}')]
  expect({ tool_calls: [a, b] }).toAgreeOnReply({ tool_calls: [b, a] })
  expect(compareReplies({ tool_calls: [a, a] }, { tool_calls: [b, a] }).message).toContain(
    'has 1 at f.n, and the reference 2',
  )
  expect(compareReplies({ tool_calls: [a, a] }, { tool_calls: [a] }).message).toContain(
    'calls f, f, and the reference f',
  )
})

test('free text counts as it is written, and so does the reason for its end', () => {
  expect(compareReplies('It is noon.', 'It is late.').message).toContain('writes "It is ▸noon." for "It is ▸late."')
  const ending = (content: string, finish_reason: string) => ({ message: { content }, finish_reason })
  for (const content of ['Hi', '{}']) {
    expect(compareReplies(ending(content, 'length'), ending(content, 'stop')).message).toContain(
      'finishes by length, and the reference by stop',
    )
    expect(ending(content, 'eos_token')).toAgreeOnReply(ending(content, 'stop'))
  }
})

test.for([
  [{ error: { message: 'busy' } }, 'is an error'],
  [{ choices: [choice, choice] }, 'has 2 choices'],
  [{ choices: [{ delta: { content: 'a' } }] }, 'is one chunk of a stream'],
  [{ content: '', reasoning: 'Hm' }, 'holds only reasoning'],
  [{ tool_calls: [call('track', '{"order": 1')] }, 'arguments that are no JSON object'],
] as const)('%j is no reply', ([reply, text]) => {
  expect(compareReplies([reply], [choice])).toMatchObject({ compared: false, message: expect.stringContaining(text) })
  expect(() => compareReplies([choice], [reply])).toThrow(text)
})

test('limits that leave these replies unchecked are refused', () => {
  expect(() => compareReplies('a', 'b', { maxSplitRate: false })).toThrow('nothing would be checked')
})
