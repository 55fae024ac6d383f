import { join, relative } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { python, runBackendAgreement, runBackendContract } from '../../../../src/core.ts'
import { solidPng } from '../../../../src/formats/solid-png.ts'
import { checksWith, opened } from '../../../support/backends.ts'
import { scratch } from '../../../support/project.ts'
import { scriptWith, without } from '../../../support/python.ts'

const missing = without()
beforeEach(({ skip }) => skip(...missing))

const script = (body: string) =>
  scriptWith(`
import re
from model_gates import *
class Mine:
    def __init__(self, context):
        self.fault = context.options.get("fault", 0)
${body.replace(/^/gm, '    ')}
serve(Mine)
`)
const open = (body: string) => opened(python({ script: script(body) }))

const EVERY_TASK = `
def embed(self, texts):
    return [[len(text), 1 + 9 * self.fault] for text in texts]
def rank(self, query, documents):
    return Tensor.of([len(query) - len(one) - self.fault for one in documents], (len(documents), 1))
def tag(self, text):
    return [{"label": "NAME", "start": one.start() + self.fault, "end": one.end()} for one in re.finditer("[A-Z][a-z]+", text)]
def detect(self, image):
    return [{"label": image[1:4].decode(), "score": 0.9, "box": {"xmin": 5 * self.fault, "ymin": 0, "xmax": 8, "ymax": 8}}]
def transcribe(self, path):
    return open(path).read() + " again" * self.fault
def classify(self, state, options):
    return [0.9 - self.fault / 2, 0.1 + self.fault / 2]
def run(self, feeds):
    return {"y": Tensor.of([value + self.fault for value in feeds["x"].values()], (2,))}`

test.for(['classify', 'embed', 'rank', 'tag', 'detect', 'transcribe', 'run'])(
  'a script serves the task %s, and is red with a fault',
  async (task) => {
    const folder = scratch({ 'red.png': solidPng(8, 8, [255, 0, 0]), 'said.wav': 'good morning' })
    const cases = {
      classify: [{ state: 'rain', options: ['yes', 'no'] }],
      run: [{ x: { data: Float32Array.of(1, 2), dims: [2] } }],
      rank: [{ query: 'which', documents: ['one', 'another'] }],
      detect: [join(folder, 'red.png')],
      transcribe: [relative('.', join(folder, 'said.wav'))],
    }[task] ?? ['met Ann']
    const path = script(EVERY_TASK)
    const gate = (fault: number) =>
      runBackendAgreement({
        task,
        reference: python({ script: path }),
        candidate: python({ script: path, options: { fault } }),
        cases,
      } as any)
    expect(await gate(0)).toMatchObject({ pass: true, checked: 1 })
    expect(await gate(1)).toMatchObject({ pass: false, checked: 1 })
  },
)

test('spans come back in UTF-16 units, and one outside the text stays outside', async () => {
  const text = '🙂 Ann 𠮷\ud83d Bob'
  const spans = await (await open(EVERY_TASK)).tag(text)
  expect(spans.map(({ start, end }) => text.slice(start, end))).toEqual(['Ann', 'Bob'])
  const stray = await open('def tag(self, text): return [{"label": "X", "start": -1, "end": len(text) + 1}]')
  expect(await stray.tag('🙂🙂')).toEqual([{ label: 'X', start: -1, end: 5 }])
})

test.for([
  ['texts', '0', [0, 0]],
  ['texts, **rest', 'len(rest)', [0, 0]],
  ['texts, role', 'len(role or "")', [0, 5]],
  ['texts, role="mine"', 'len(role)', [4, 5]],
] as const)('embed(%s) gets the role only if it names it', async ([parameters, value, expected]) => {
  const { embed } = await open(`def embed(self, ${parameters}): return [[${value}]]`)
  expect([(await embed(['a'])).data[0], (await embed(['a'], 'query')).data[0]]).toEqual(expected)
})

test('gives labels, input ports and input tokens', async () => {
  const model = await open(`
labels = ("no", "yes")
input_ports = [{"name": "x", "type": "float32", "shape": ["batch", 2]}]
def input_tokens(self, input, role):
    return {"sequences": Tensor.of([len(input), len(role or "")], (1, 2), "int64"), "cut": False, "vocabulary": 9}`)
  expect(model).toMatchObject({ labels: ['no', 'yes'], inputPorts: [{ name: 'x', shape: ['batch', 2] }] })
  expect(await model.inputTokens('abc', 'query')).toEqual({ sequences: [[3, 5]], cut: false, vocabulary: 9 })
  expect((await model.inputTokens({ query: 'a', documents: ['b'] })).sequences).toEqual([[2, 0]])
})

test.for([
  'labels = {0: "no", 1: "yes"}',
  'labels = {"no", "yes"}',
  'labels = [0, 1]',
  'def labels(self): return ["no", "yes"]',
  'labels = property(lambda self: 1 / 0)',
  'input_ports = "x"; ability_notes = 3; rank = 0',
  'def input_tokens(self, text): return text.split()',
  'def top_tokens(self, text): return text.split()',
  'def chat(self, text): return text\ndef chat_prompt(self, text): return text\nspecial_tokens = {"eos": "</s>"}',
  'special_tokens = ["<s>", "</s>"]',
])('a script with its own `%s` opens without that ability', async (member) => {
  const model = await open(`${member}\ndef classify(self, state, options): return [0.5, 0.5]`)
  expect(Object.keys(model).sort()).toEqual(['classify', 'close'])
})

test('a script chats, shows its prompt and states its special tokens', async () => {
  const model = await open(`
special_tokens = {"bos": None, "adds_bos": False, "ends": (2, 7)}
output_settings = {"sampling": {"top_k": 5}, "max_new_tokens": 9}
def chat_prompt(self, request):
    return {"text": request["messages"][0]["content"], "tokens": Tensor.of([4, 5], (2,), "int64")}
def chat(self, request, cache="none"):
    return {"message": {"content": f"{request['max_tokens']} {cache}"}, "finish_reason": "stop", "tokens": Tensor.of([7], (1, 1), "int64")}`)
  const request = { messages: [{ role: 'user', content: 'Hi' }], max_tokens: 3 }
  expect(model.specialTokens).toEqual({ addsBos: false, ends: [2, 7] })
  expect(model.outputSettings).toEqual({ sampling: { top_k: 5 }, maxNewTokens: 9 })
  expect(await model.chatPrompt(request)).toEqual({ text: 'Hi', tokens: [4, 5] })
  expect(await model.chat(request)).toEqual({ message: { content: '3 none' }, finish_reason: 'stop', tokens: [7] })
  expect((await model.chat(request, { cache: 'warm' })).message.content).toBe('3 warm')

  const plain = await open('def chat(self, request): return {"message": {"content": "Hello"}, "tokens": None}')
  expect(await plain.chat(request, { cache: 'cold' })).toEqual({ message: { content: 'Hello' } })
})

test('the contract takes a cut that input_tokens declares, and no other', async () => {
  const contract = (cut: string) =>
    runBackendContract({
      backend: python({
        script: script(`
context_size = 50
def embed(self, texts): return [[sum(map(ord, text[:50])) % 97, len(text[:50]), 1] for text in texts]
def input_tokens(self, input, role):
    return {"sequences": [list(map(ord, str(input)[:50]))], "cut": ${cut}, "vocabulary": 2**21}`),
      }),
    })
  expect(checksWith('failed', await contract('len(input) > 50'))).toEqual([])
  expect(checksWith('failed', await contract('False')).join()).toContain('was accepted')
})

test('a script gives top tokens of its own, or through score_tokens', async () => {
  const path = (body: string) => python({ script: script(`def tokenize(self, text): return [1, 2, 1]\n${body}`) })
  const gate = (logit: number) =>
    runBackendAgreement({
      reference: path('def score_tokens(self, tokens): return [[-1, -2, -0.69957] for _ in tokens]'),
      candidate: path(`def top_tokens(self, tokens, start, count, also):
    return [{"tokens": named, "logits": Tensor.of([-0.69957, ${logit}], (2,)), "log_sum": 0} for named in also]`),
      texts: ['aba'],
      fromPosition: 1,
      topTokens: 2,
      limits: { preset: 'port' },
    })
  expect(await gate(-1)).toMatchObject({ pass: true, checked: 2 })
  expect(await gate(-3)).toMatchObject({ pass: false, checked: 2 })
})
