// Generations as servers return them.
import { describe, expect, test } from 'vitest'
import { compareGenerationOutputs, kind } from '../../../../src/kinds/generation/index.ts'

const compare: (candidate: any, reference: any, limits?: object) => any = compareGenerationOutputs
const times = (count: number, one: unknown) => Array<unknown>(count).fill(one)
const completion = (message: object, more = {}) => ({
  id: 'chatcmpl-1',
  object: 'chat.completion',
  usage: { completion_tokens: 2 },
  choices: [{ index: 0, message: { role: 'assistant', ...message }, ...more }],
})

describe('bytes', () => {
  const piece = (bytes: number[] | null, logprob = -0.1, top_logprobs: object[] = []) => ({
    token: '\ufffd',
    bytes,
    logprob,
    top_logprobs,
  })
  const emoji = (last: number, more = {}) => ({ logprobs: [piece([240, 159, 152]), piece([last])], ...more })

  test.for([{}, { tokens: ['\ufffd', '\ufffd'] }])('tell apart tokens of one spelling, with %j', (more) => {
    expect(compare(emoji(161, more), emoji(138, more))).toMatchObject({
      pass: false,
      message: expect.stringMatching(/part at token 1[^]*<0x8A>[^]*<0xA1>/),
    })
    expect(compare(emoji(161, more), emoji(161, more)).pass).toBe(true)
  })

  test('tell apart the alternatives too', () => {
    const reply = (second: number) => ({ logprobs: [piece([240], -0.7, [piece([second], -1), piece([200], -5)])] })
    expect([compare(reply(241), reply(242)).pass, compare(reply(241), reply(241)).pass]).toEqual([false, true])
  })

  test('on one side only leave the spellings', () => {
    const without = { logprobs: [piece(null), piece(null)] }
    expect([compare(emoji(161), without).pass, compare(without, emoji(161)).pass]).toEqual([true, true])
  })
})

describe('tool calls', () => {
  const call = (written: string, id = 'a', name = 'track') => ({
    id,
    type: 'function',
    function: { name, arguments: written },
  })
  const tracking = call('{"parcel":"A17","count":1}')

  describe.for<[string, (calls: object[]) => unknown]>([
    ['beside no text', (tool_calls) => ({ text: '', tool_calls })],
    ['beside a text', (tool_calls) => ({ text: 'One moment.', tool_calls })],
    ['in a batch', (tool_calls) => ['yes', { text: '', tool_calls }]],
    ['in a message', (tool_calls) => ({ role: 'assistant', content: null, tool_calls })],
    ['in a choice', (tool_calls) => ({ index: 0, message: { content: null, tool_calls }, logprobs: null })],
    ['in a completion', (tool_calls) => completion({ content: null, tool_calls })],
  ])('%s', ([, reply]) => {
    test('agree by value, whatever their ids, also as a baseline keeps them', () => {
      const same = reply([call('{ "count": 1.0, "parcel": "A17" }', 'b')])
      expect(compare(same, reply([tracking])).pass).toBe(true)
      expect(compare(same, kind.keep!(reply([tracking]))).pass).toBe(true)
      expect(JSON.stringify(kind.keep!(same))).not.toContain('"id"')
    })

    test.for([
      [[call('{"parcel":"B99","count":1}')]],
      [[call('{"parcel":"A17","count":"1"}')]],
      [[call('{"parcel":"A17","count":1')]],
      [[call(tracking.function.arguments, 'a', 'cancel')]],
      [[tracking, tracking]],
      [[]],
    ])('differ from %j', ([calls]) => {
      expect(compare(reply(calls), reply([tracking])).pass).toBe(false)
      expect(compare(reply(calls), kind.keep!(reply([tracking]))).pass).toBe(false)
    })
  })

  test('agree in order, as text or as an object', () => {
    const [one, other] = [tracking, call('{"id":12345678901234567891}', 'b', 'cancel')]
    const asObject = { function: { name: 'cancel', arguments: { id: 12345678901234567891n } } }
    expect(compare({ tool_calls: [one, asObject] }, { tool_calls: [one, other] }).pass).toBe(true)
    expect(compare({ tool_calls: [other, one] }, { tool_calls: [one, other] }).pass).toBe(false)
  })

  test.for([
    ['{"x":0.10000000000000000001}', '{"x":0.1}'],
    ['{"x":1e999}', '{"x":null}'],
    ['{"x":12345678901234567891}', '{"x":"12345678901234567891n"}'],
    ['abc', '"abc"'],
  ])('%s is not %s', ([one, other]) => {
    expect(compare({ tool_calls: [call(one)] }, { tool_calls: [call(other)] }).pass).toBe(false)
  })

  test('a failure shows both, to the last digit of a long id', () => {
    const reply = (id: string) => ({ text: 'On it.', tool_calls: [call(`{"id":123456789012345678${id}}`)] })
    expect(compare(reply('1'), reply('2')).message).toMatch(/their tool calls differ[^]*678▸2[^]*678▸1/)
    expect(compare('On it.', reply('2')).message).toContain('candidate  calls no tool')
    expect(compare({ text: 'a', tool_calls: 'track' }, 'a').message).toContain('has "track" as its tool_calls')
  })
})

test.for<(logprob: number) => object>([
  (logprob) => ({
    text: 'no',
    logprobs: { tokens: ['no'], token_logprobs: [logprob], top_logprobs: [{ no: logprob, yes: -1.7 }] },
  }),
  (logprob) => ({ message: { content: 'no' }, logprobs: { content: [{ token: 'no', logprob, top_logprobs: [] }] } }),
])("a server's choice is read as it came: %#", (choice) => {
  expect(compare(choice(-0.2), choice(-0.2))).toMatchObject({ pass: true, maxError: 0, notes: [] })
  expect(compare(choice(-0.9), choice(-0.2)).message).toContain("a token's probability moves")
  expect(compare('yes', choice(-0.2)).pass).toBe(false)
})

test('a whole completion stands for its one choice', () => {
  const [yes, no] = ['yes', 'no'].map((content) => completion({ content }))
  expect(compare({ ...yes, id: 'chatcmpl-2' }, yes)).toMatchObject({ pass: true, cases: 1, notes: [] })
  expect(compare([yes, no], ['yes', 'yes'])).toMatchObject({ pass: false, matches: 1 })
  expect(compare({ choices: [{ text: 'yes' }] }, kind.keep!(yes)).pass).toBe(true)
  expect(compare({ ...yes, choices: [...yes.choices, ...no.choices] }, yes).message).toContain('with 2 choices')
  expect(compare({ ...yes, choices: [] }, yes).message).toContain('with 0 choices')
  expect(compare({ choices: [1, 2], b: [3] }, { choices: [1, 2], b: [4] })).toMatchObject({ cases: 2, matches: 1 })
})

test.for([
  { content: '', reasoning_content: 'Hm.' },
  { content: null, reasoning: 'Hm.' },
  { content: '\n', thinking: 'Hm.', tool_calls: [] },
  { reasoning_content: 'Hm.' },
  { content: '<think>Hm.' },
  { content: '<think>Hm.</think>\n' },
])('a reply that holds only reasoning fails by that name: %j', (message) => {
  const thinking = completion(message, { finish_reason: 'length' })
  for (const reply of [thinking, thinking.choices[0], thinking.choices[0].message])
    expect(compare(reply, 'yes')).toMatchObject({ pass: false, message: expect.stringContaining('only reasoning') })
  expect(() => compare(['yes', thinking], ['yes', thinking])).toThrow(/reference.*only reasoning.*ran out of tokens/)
})

test.for([{ content: '<think>Hm.</think>yes' }, { content: null, reasoning: 'Hm.', tool_calls: [{ name: 'track' }] }])(
  'reasoning before an answer is no fault: %j',
  (message) => expect(compare(completion(message), completion(message)).pass).toBe(true),
)

test('any other member is noted', () => {
  const reply = { message: { content: 'no', reasoning_content: 'Hm.', refusal: null }, finish_reason: 'stop' }
  expect(compare(reply, 'no')).toMatchObject({ pass: true, notes: ['not compared: finish_reason, reasoning_content'] })
})

describe('ties and empty pairs', () => {
  const tied = (start: string[], first: string, other: string) => ({
    tokens: [...start, first],
    logprobs: [...start.map(() => -0.01), { [first]: Math.log(0.32), [other]: Math.log(0.31) }],
  })
  const [early, late] = [[], ['The']].map((start) => [tied(start, 'a', 'b'), tied(start, 'b', 'a')])
  const batch = (pairs: any[], limits = {}) =>
    compare(
      pairs.map(([candidate]) => candidate),
      pairs.map(([, reference]) => reference),
      limits,
    )

  test('alone are not green', () => {
    for (const pairs of [times(20, early), [early, ['', '']]])
      expect(batch(pairs)).toMatchObject({ pass: false, message: expect.stringContaining('no token agreed') })
    expect(batch([early, ['', ''], ['yes', 'yes']]).pass).toBe(true)
    expect(batch(times(20, late))).toMatchObject({ pass: true, nearTies: 20 })
  })

  test.for([[early], [['', '']]])('do not outweigh a difference: %#', ([idle]) => {
    const pairs = [...times(98, idle), ['yes', 'yes'], ['no', 'yes']]
    expect(batch(pairs, { minMatchRate: 0.95 })).toMatchObject({
      pass: false,
      measured: { minMatchRate: 0.5 },
      message: expect.stringContaining('a match rate of 0.5 among the 2 that show something'),
    })
    expect(batch(pairs, { minMatchRate: 0.5 }).pass).toBe(true)
  })
})
