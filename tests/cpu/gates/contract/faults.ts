import { toy } from './toy-model.ts'

const cut = (text: unknown) => String(text).slice(0, 300)
const editing = (ability: string, edit: (reply: any, request: any) => object) => ({
  [ability]: (request: any) => {
    const reply = toy[ability](request)
    return { ...reply, ...edit(reply, request) }
  },
})
const editingAnswer = (name: string, edit: object) =>
  editing('answer', ({ answers }) => ({ answers: { ...answers, [name]: { ...answers[name], ...edit } } }))
export const raise = (message: string) => () => {
  throw new Error(message)
}
const mapping = (ability: string, edit: (item: any, input: any) => unknown) => ({
  [ability]: async (input: any) => (await toy[ability](input)).map((item: any) => edit(item, input)),
})
const scaledBoxes = (factor: number) =>
  mapping('detect', ({ box, ...rest }) => ({
    ...rest,
    box: Object.fromEntries(Object.entries<number>(box).map(([edge, value]) => [edge, value * factor])),
  }))
const countedIn = (length: (text: string) => number) =>
  mapping('tag', (span, text) => {
    const start = length(text.slice(0, span.start))
    return { ...span, start, end: Math.min(text.length, start + span.end - span.start) }
  })
const sending = (ability: string, edit: (messages: any[]) => any[]) => ({
  [ability]: (request: any) => toy[ability]({ ...request, messages: edit(request.messages) }),
})
const withoutRole = (lost: string) => (messages: any[]) => messages.filter(({ role }) => role !== lost)
let calls = 0
/** The faults that vary count their calls. This starts the count again. */
export const resetCalls = () => void (calls = 0)
let prepared: unknown

// prettier-ignore
export const FAULTS: [rung: string, message: string | RegExp, fault: object][] = [
  ['it has an ability', 'Did you mean "classifyBatch"?', { classifyBatch: undefined, classify_batch() {} }],
  ['it has an ability', 'contextSize must be a whole number', { contextSize: '400' }],
  ['it has an ability', 'device must be { kind', { device: 'cuda' }],
  ['classify: results', 'sample 1: the result has NaN at option 1', { classify: () => [0.5, NaN, 0.5] }],
  ['classify: results', /outside 0\.\.1.*Logits need a softmax/s, { classify: () => [2, -1, 0] }],
  ['classify: results', 'sums to 1.5', { classify: () => [0.5, 0.5, 0.5] }],
  ['classify: results', 'has 2 values for 3 options', { classify: () => [0.5, 0.5] }],
  ['classify: results', "keys are billing, bug, shipping", { classify: () => [{ label: 'Payments', score: 1 }] }],
  ['classify: results', 'is undefined, not a distribution', { classify() {} }],
  ['classify: a repeat', 'over maxRepeatError', { classify: (input: any) => toy.classify({ ...input, state: input.state + calls++ }) }],
  ['classify: the result depends on the input', 'very same', { classify: (input: any) => toy.classify({ ...input, state: '' }) }],
  ['classify: an input that is too long', 'was accepted', { classify: (input: any) => toy.classify({ ...input, state: cut(input.state) }) }],
  ['classify: an input that is too long', 'another error: bad index', { classify: (input: any) => (input.state.length > 400 ? raise('bad index')() : toy.classify(input)) }],
  ['classify: the result depends on the image', 'same result', { classify: (input: any) => toy.classify({ ...input, images: undefined }) }],
  ['prepare', 'after prepare', { prepare: (input: any) => (prepared = input.state), classify: (input: any) => toy.classify({ ...input, state: [prepared ?? input.state, (prepared = undefined)][0] }) }],
  ['classifyBatch', 'in a batch with a long input', { classifyBatch: (inputs: any[]) => inputs.map((one) => toy.classify({ ...one, state: one.state.padEnd(inputs.at(-1).state.length) })) }],
  ['classifyBatch', '4 inputs give an array of 3', { classifyBatch: (inputs: any[]) => toy.classifyBatch(inputs.slice(1)) }],
  ['run: results', 'the output y has Infinity at index 0', { run: () => ({ y: { data: [Infinity], dims: [1] } }) }],
  ['run: results', 'has no tensor', { run: () => ({}) }],
  ['run: a repeat', 'on the repeat', { run: () => ({ y: { data: [calls++], dims: [1] } }) }],
  ['embed: results', 'dims [1, 2, 2], not [1, width]', editing('embed', () => ({ dims: [1, 2, 2] }))],
  ['embed: results', 'has 4 values, and dims [1, 5]', editing('embed', () => ({ dims: [1, 5] }))],
  ['embed: a repeat', 'on the repeat', { embed: (texts: string[]) => toy.embed(texts.map((text) => text + calls++)) }],
  ['embed: the result depends', 'very same', editing('embed', ({ data }) => ({ data: data.fill(0) }))],
  ['embed: a batch', 'over maxError (0.02)', { embed: (texts: string[]) => toy.embed(texts.toReversed()) }],
  ['embed: an input that is too long', 'was accepted', { embed: (texts: string[]) => toy.embed(texts.map(cut)) }],
  ['tokenize', 'the empty text gives 1 token', { tokenize: (text: string) => [1, ...toy.tokenize(text)] }],
  ['tokenize', '401 words give only 300 tokens', { tokenize: (text: string) => toy.tokenize(cut(text)) }],
  ['tokenize', '84n at index 0', { tokenize: (text: string) => toy.tokenize(text).map(BigInt) }],
  ['detokenize: plain', 'comes back as "the quick', { detokenize: (tokens: number[]) => toy.detokenize(tokens).toLowerCase() }],
  ['detokenize: Unicode', 'comes back as "na��ve', { detokenize: (tokens: number[]) => tokens.map((one) => toy.detokenize([one])).join('') }],
  ['scoreTokens: results', '8 tokens give 7 rows', { scoreTokens: (tokens: number[]) => toy.scoreTokens(tokens.slice(1)) }],
  ['scoreTokens: results', 'row 0 has NaN at token 0', { scoreTokens: () => [new Float32Array(256).fill(NaN)] }],
  ['scoreTokens: a repeat', 'on the repeat', { scoreTokens: (tokens: number[]) => toy.scoreTokens(tokens.with(0, calls++)) }],
  ['scoreTokens: the result depends', 'very same', { scoreTokens: (tokens: number[]) => toy.scoreTokens(tokens.fill(1)) }],
  ['scoreTokens: a row does not', 'before another', { scoreTokens: (tokens: number[]) => toy.scoreTokens(tokens.toReversed()) }],
  ['scoreTokens: an input that is too long', 'was accepted', { scoreTokens: (tokens: number[]) => toy.scoreTokens(tokens.slice(-400)) }],
  ['topTokens: results', 'its logSum is undefined', { topTokens: () => [{ tokens: [1], logits: [0] }] }],
  ['topTokens: a repeat', 'on the repeat', { topTokens: (request: any) => toy.topTokens({ ...request, tokens: request.tokens.with(0, calls++) }) }],
  ['topTokens: the result depends', 'very same', { topTokens: (request: any) => toy.topTokens({ ...request, tokens: request.tokens.fill(1) }) }],
  ['topTokens: a row depends on neither', 'with from', { topTokens: (request: any) => toy.topTokens({ ...request, tokens: request.tokens.slice(request.from), from: 0 }) }],
  ['topTokens: the probabilities', 'between a count of 1', { topTokens: async function* (request: any) { for await (const row of toy.topTokens(request)) yield { ...row, logSum: Math.log(row.logits.reduce((total: number, logit: number) => total + Math.exp(logit), 0)) } } }],
  ['topTokens: its rows are the tops', 'from that of scoreTokens', { topTokens: (request: any) => toy.topTokens({ ...request, tokens: request.tokens.map((token: number) => token + 1) }) }],
  ['topTokens: an input that is too long', 'was accepted', { topTokens: ({ tokens, from, count }: any) => toy.topTokens({ tokens: tokens.slice(-400), from: Math.min(from, 399), count }) }],
  ['generate: results', 'is "hi", not { text }', { generate: () => 'hi' }],
  ['generate: results', 'starts with the prompt', editing('generate', ({ text }, { prompt }) => ({ text: prompt + text }))],
  ['generate: results', 'maxTokens is 6, and 9 or more', { generate: (request: any) => toy.generate({ ...request, maxTokens: 9 }) }],
  ['generate: results', 'never fall', editing('generate', ({ tokenTimesMs }) => ({ tokenTimesMs: tokenTimesMs.reverse() }))],
  ['generate: a repeat', /gives "\d+" at first, and "\d+" on the repeat/, editing('generate', () => ({ text: String(calls++) }))],
  ['generate: the result depends', 'very same', editing('generate', () => ({ text: '' }))],
  ['generate: answerPrefix', '36 without it, and 36 with it', { generate: (request: any) => toy.generate({ ...request, answerPrefix: '' }) }],
  ['generate: answerPrefix', 'holds the prefix', editing('generate', ({ text }, { answerPrefix = '' }) => ({ text: answerPrefix + text }))],
  ['generate: an input that is too long', 'was accepted', { generate: (request: any) => toy.generate({ ...request, prompt: cut(request.prompt) }) }],
  ['chat: results', 'content is undefined', editing('chat', () => ({ message: { text: 'hi' } }))],
  ['chat: results', 'tool_calls must be', editing('chat', () => ({ message: { content: null, tool_calls: [{ name: 'track' }] } }))],
  ['chat: results', 'tokens has "a" at index 0', editing('chat', () => ({ tokens: ['a'] }))],
  ['chat: results', 'finish_reason is 1', editing('chat', () => ({ finish_reason: 1 }))],
  ['chat: results', 'usage.prompt_tokens is NaN', editing('chat', () => ({ usage: { prompt_tokens: NaN } }))],
  ['chat: results', 'out of memory', { chat: raise('out of memory') }],
  ['chat: a repeat', 'on the repeat', sending('chat', (messages) => [...messages, { role: 'user', content: calls++ }])],
  ['chat: the result depends', 'very same', sending('chat', () => [])],
  ['chat: the reply depends on the system prompt', 'whichever code word', sending('chat', withoutRole('system'))],
  ['chat: the reply depends on earlier turns', 'whichever code word', sending('chat', withoutRole('assistant'))],
  ['chat: it keeps to max_tokens', 'max_tokens is 2, and 7 or more', { chat: (request: any) => toy.chat({ ...request, max_tokens: 99 }) }],
  ['chat: it keeps to max_tokens', 'finish_reason is "stop"', editing('chat', () => ({ finish_reason: 'stop' }))],
  ['chat: its tokens spell', 'and content is', editing('chat', ({ tokens }) => ({ tokens: tokens.slice(1) }))],
  ['chat: an input that is too long', 'was accepted', sending('chat', (messages) => messages.map((one) => ({ ...one, content: cut(one.content) })))],
  ['chatPrompt: results', 'tokens is empty', editing('chatPrompt', () => ({ tokens: [] }))],
  ['chatPrompt: results', 'text is undefined', editing('chatPrompt', () => ({ text: undefined }))],
  ['chatPrompt: a repeat', 'on the repeat', editing('chatPrompt', () => ({ tokens: [calls++] }))],
  ['chatPrompt: it holds the system prompt', "lacks the system's message", sending('chatPrompt', withoutRole('system'))],
  ['chatPrompt: it holds the system prompt', 'tokens are the same', editing('chatPrompt', () => ({ tokens: [1] }))],
  ['chatPrompt: it holds earlier turns', "lacks the assistant's message", sending('chatPrompt', withoutRole('assistant'))],
  ['chatPrompt: its tokens are as many', 'gives 56 tokens, and chat counted 57', editing('chatPrompt', ({ tokens }) => ({ tokens: tokens.slice(1) }))],
  ['specialTokens: they are tokens', 'there is no token 256', { specialTokens: { eos: 256 } }],
  ['specialTokens: a reply ends', 'stops after token 2, which is none of ends', { specialTokens: { ends: [3] } }],
  ['specialTokens: a reply ends', 'goes on after token', { specialTokens: { ends: [...Array(256).keys()] } }],
  ['answer: results', 'the answer to damaged is undefined', editing('answer', () => ({ answers: {} }))],
  ['answer: results', 'has noul 2, but', editingAnswer('damaged', { noul: 2 })],
  ['answer: results', 'not its most probable key', editingAnswer('wish', { choice: 'A' })],
  ['answer: results', 'has score 7, but', editingAnswer('urgency', { score: 7 })],
  ['answer: results', 'evaluatedTokens is undefined', editing('answer', () => ({ evaluatedTokens: undefined }))],
  ['answer: a repeat', 'on the repeat', { answer: (request: any) => toy.answer({ ...request, state: request.state + calls++ }) }],
  ['answer: shared mode', /evaluate (\d+) when shared, and \1 in/, { answer: (request: any) => toy.answer({ ...request, mode: 'sequential' }) }],
  ['answer: an input that is too long', 'was accepted', { answer: (request: any) => toy.answer({ ...request, state: cut(request.state) }) }],
  ['answer: the result depends on the image', 'same answers', { answer: (request: any) => toy.answer({ ...request, images: [] }) }],
  ['splitPrompt', "not the whole's tokens", { splitPrompt: () => ({ prefix: [1], suffix: [2], whole: [3] }) }],
  ['splitPrompt', 'prefix changes', { splitPrompt: (state: string, question: any) => toy.splitPrompt(question.type + state, question) }],
  ['it closes', 'still busy', { close: raise('still busy') }],
  ['it has an ability', 'Did you mean "inputPorts"?', { inputPorts: undefined, input_ports: toy.inputPorts }],
  ['labels', "but the options' keys are billing, other", { labels: ['billing', 'other'], classify: (input: any) => toy.classify({ ...input, options: input.options.map(({ key }: any) => ({ key: key.replace('other', 'bug') })) }) }],
  ['run: results', 'every output is empty', { run: () => ({ a: { data: [], dims: [0] }, b: { data: [], dims: [0] } }) }],
  ['run: the result depends', 'very same', { run: () => ({ y: { data: [1], dims: [1] } }) }],
  ['inputPorts', 'with a size or a name for each dimension', { inputPorts: [{ name: 'x', type: 'float32', shape: [-1] }] }],
  ['inputPorts', 'x is there twice', { inputPorts: [...toy.inputPorts, ...toy.inputPorts] }],
  ['inputPorts', 'sample 1: the model takes x as [batch, 2], not [1]', { inputPorts: [{ name: 'x', type: 'float32', shape: ['batch', 2] }] }],
  ['embed: a query', 'a query has a width of 2, and a document a width of 4', { embed: (texts: string[], role: string) => (role === 'query' ? { data: [1, 2], dims: [1, 2] } : toy.embed(texts)) }],
  ['rank: results', 'has 2 scores for 3 documents', { rank: (input: any) => toy.rank(input).slice(1) }],
  ['rank: results', 'NaN as the score of document 0', mapping('rank', () => NaN)],
  ['rank: a repeat', 'on the repeat', mapping('rank', (score) => score + calls++)],
  ['rank: a score depends', 'the same score', mapping('rank', (_, { query }) => query.length)],
  ['rank: a score depends', 'two queries', { rank: (input: any) => toy.rank({ ...input, query: '' }) }],
  ['rank: the scores are in', 'with the documents reversed', { rank: (input: any) => toy.rank(input).sort((a: number, b: number) => b - a) }],
  ['rank: a document scores', 'and 1 alone', mapping('rank', (score, input) => score / toy.rank(input).reduce((a: number, b: number) => a + b))],
  ['rank: an input that is too long', 'was accepted', { rank: (input: any) => toy.rank({ ...input, documents: input.documents.map(cut) }) }],
  ['tag: results', 'and the text ends at 50', mapping('tag', (span) => ({ ...span, end: 99 }))],
  ['tag: results', 'as its label', mapping('tag', (span) => ({ ...span, label: 3 }))],
  ['tag: a repeat', 'on the repeat', mapping('tag', (span) => ({ ...span, score: 1 / ++calls }))],
  ['tag: the result depends', 'very same', { tag: () => [{ label: 'NAME', start: 0, end: 3 }] }],
  ['tag: text.slice', 'counts code points', countedIn((text) => Array.from(text).length)],
  ['tag: text.slice', 'counts UTF-8 bytes', countedIn((text) => Buffer.byteLength(text))],
  ['tag: an input that is too long', 'was accepted', { tag: (text: string) => toy.tag(cut(text)) }],
  ['detect: results', 'as its box', mapping('detect', (one) => ({ ...one, box: Object.values(one.box) }))],
  ['detect: a repeat', 'on the repeat', mapping('detect', (one) => ({ ...one, score: 1 / ++calls }))],
  ['detect: the result depends', 'very same', { detect: () => [{ label: 'cat', score: 1, box: { xmin: 0, ymin: 0, xmax: 9, ymax: 9 } }] }],
  ['detect: boxes', 'sample 1 is 640 by 480, and its thing has the box', scaledBoxes(50)],
  ['detect: boxes', 'shares of the image', scaledBoxes(1 / 640)],
  ['transcribe: results', 'the result is 7', { transcribe: () => 7 }],
  ['transcribe: results', 'finds nothing in any sample', { transcribe: () => ' ' }],
  ['transcribe: a repeat', 'on the repeat', { transcribe: () => `take ${calls++}` }],
  ['transcribe: the result depends', 'very same', { transcribe: () => 'Thank you.' }],
  ['inputTokens: results', 'with no sequences', { inputTokens: () => [1, 2] }],
  ['inputTokens: results', 'cut is undefined', editing('inputTokens', () => ({ cut: undefined }))],
  ['inputTokens: results', 'and a vocabulary of 40', editing('inputTokens', () => ({ vocabulary: 40 }))],
  ['inputTokens: a repeat', 'on the repeat', editing('inputTokens', () => ({ sequences: [[calls++]] }))],
  ['inputTokens: the result depends', 'very same', editing('inputTokens', () => ({ sequences: [[1]] }))],
]
