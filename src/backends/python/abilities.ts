import { join, resolve } from 'node:path'
import { isRecord } from '../../base/errors.ts'
import { arrayKind, isTensor, isTypedArray, type Tensor, tensorNumbers } from '../../base/tensor.ts'
import { describeValue } from '../../base/text.ts'
import type { ChatReply } from '../../kinds/reply/chat.ts'
import type { TopRow } from '../../kinds/top-tokens/row.ts'
import { ABILITIES, abilitiesWhere, FACT_NAMES, factsIn, snakeCase } from '../abilities.ts'
import type { Image } from '../answers.ts'
import type { Abilities, ClassifyInput, InputTokens, OpenContext } from '../backend.ts'
import { cpuDevice } from '../cpu.ts'
import { type Device, gpuKind } from '../device.ts'
import { readImage } from '../image-bytes.ts'
import { isSpecialTokens } from '../special-tokens.ts'
import { inUtf16 } from './code-points.ts'
import { packTensor } from './frames.ts'
import { PYTHON_FOLDER } from './process.ts'
import { Worker, type WorkerOptions } from './worker.ts'

/** It also has each fact, under its Python name. */
interface WorkerOffer {
  methods: string[]
}

export interface OpenWorker {
  worker: Worker
  abilities: Abilities
}

const ROWS_PER_CALL = 16
const CALL_NAMES = abilitiesWhere(({ fact }) => !fact)
/** What `serve` looks for in a backend. It is no argument of `open`, so that the protocol stays at version 1. */
const MODEL_GATES_ABILITIES = JSON.stringify([CALL_NAMES.map(snakeCase), FACT_NAMES.map(snakeCase)])

/** A script may keep something of its own under one of these. With another shape, it is no fact. */
const COMMON_NAMES = ['labels', 'inputPorts', 'abilityNotes'] as const

export const readyWorker = (kind: string): string => join(PYTHON_FOLDER, 'model_gates_workers', `${kind}_worker.py`)

/** Starts a worker, has it load its model with `options`, and wraps what it offers. */
export async function openWorker(
  name: string,
  script: string,
  { options = {}, ...launch }: WorkerOptions & { options?: object | undefined },
  { device, signal }: OpenContext,
): Promise<OpenWorker> {
  const worker = await Worker.start(
    name,
    [script],
    { ...launch, env: { ...launch.env, MODEL_GATES_ABILITIES } },
    signal,
  )
  let offer: WorkerOffer
  try {
    offer = await worker.call<WorkerOffer>('open', [], {
      device,
      options,
    })
  } catch (error) {
    await worker.close().catch(() => {})
    throw error
  }
  const converting = convertingAbilities(worker)
  const calls = CALL_NAMES.filter((name) => offer.methods.includes(snakeCase(name))).map((name) => [
    name,
    converting[name] ?? ((...args: unknown[]) => worker.call(snakeCase(name), args)),
  ])
  const abilities: Abilities = { ...Object.fromEntries(calls), ...factsIn(offer), close: () => worker.close() }
  for (const name of COMMON_NAMES) if (ABILITIES[name].fact!(abilities[name])) delete abilities[name]
  abilities.specialTokens = camelCaseKeys(abilities.specialTokens)
  if (isSpecialTokens(abilities.specialTokens)) delete abilities.specialTokens
  if (abilities.outputSettings) abilities.outputSettings = camelCaseKeys(abilities.outputSettings)
  if (abilities.device) abilities.device = completeDevice(abilities.device)
  return { worker, abilities }
}

/** The calls whose arguments or results need converting. Any other is passed on as it is. */
function convertingAbilities(worker: Worker): Abilities {
  const callWithInput = async <T>(method: string, { state, options, images }: ClassifyInput): Promise<T> =>
    worker.call<T>(method, [state, options], await imagesArgument(images))

  return {
    prepare: (input) => callWithInput('prepare', input),
    classify: async (input) => asList(await callWithInput('classify', input)),
    async classifyBatch(inputs) {
      const sent = await Promise.all(inputs.map(withImageBytes))
      const rows = await worker.call<unknown[] | Tensor>('classify_batch', [sent])
      return (isTensor(rows) ? splitRows(rows) : rows).map(asList)
    },
    run: (feeds) =>
      worker.call('run', [Object.fromEntries(Object.entries(feeds).map(([name, feed]) => [name, packTensor(feed)]))]),
    embed: async (texts, role) => asMatrix(await worker.call('embed', [texts], { role })),
    rank: async ({ query, documents }) => asScores(await worker.call('rank', [query, documents])),
    tag: async (text) => inUtf16(text, await worker.call('tag', [text])),
    detect: async (image) => worker.call('detect', [(await readImage(image)).bytes]),
    transcribe: (audioPath) => worker.call<string>('transcribe', [resolve(audioPath)]),
    async inputTokens(input, role) {
      const sent = typeof input === 'string' || 'query' in input ? input : await withImageBytes(input)
      return asTokens(await worker.call('input_tokens', [sent], { role }))
    },
    tokenize: async (text) => asList(await worker.call('tokenize', [text])),
    scoreTokens: (tokens) => pullRows(worker, tokens),
    async *topTokens({ tokens, from, count, also = null }) {
      const rows = await worker.call<unknown[]>('top_tokens', [tokens, from, count], { also })
      yield* rows.map(camelCaseKeys<TopRow>)
    },
    generate: async ({ prompt, maxTokens, answerPrefix = '' }) =>
      camelCaseKeys(await worker.call('generate', [prompt, maxTokens, answerPrefix])),
    async chat(request, options) {
      const reply = await worker.call<ChatReply>('chat', [request], { cache: options?.cache })
      return isRecord(reply) ? { ...reply, tokens: asList(reply.tokens) ?? undefined } : reply
    },
    chatPrompt: async (request) => camelCaseKeys(await worker.call('chat_prompt', [request])),
    answer: async ({ state, questions, mode, images }) =>
      camelCaseKeys(await worker.call('answer', [state, questions, mode], await imagesArgument(images))),
  }
}

/** A keyword that is there only with images, so that a function without it fails rather than drops them. */
export async function imagesArgument(images: Image[] = []): Promise<{ images?: Uint8Array[] }> {
  if (images.length === 0) return {}
  return { images: await Promise.all(images.map(async (image) => (await readImage(image)).bytes)) }
}

async function withImageBytes({ state, options, images }: ClassifyInput): Promise<object> {
  return { state, options, ...(await imagesArgument(images)) }
}

async function* pullRows(worker: Worker, tokens: number[]): AsyncGenerator<Float32Array> {
  const stream = await worker.call<number>('score_tokens', [tokens])
  try {
    for (let more = true; more;) {
      const rows = await worker.call<unknown[]>('next', [stream, ROWS_PER_CALL])
      more = rows.length === ROWS_PER_CALL
      yield* rows.map(asLogits)
    }
  } finally {
    // If the worker has died, the call that noticed has said so.
    await worker.call('drop', [stream]).catch(() => {})
  }
}

function asLogits(row: unknown): Float32Array {
  const values = isTensor(row) && row.dims.length === 1 ? tensorNumbers(row) : row
  if (isTypedArray(values) && arrayKind(values) === 'Float32Array') return values as Float32Array
  if (isTypedArray(values) || Array.isArray(values))
    return Float32Array.from(values as number[], (value) => value ?? NaN)
  const got = isTensor(row) ? `a tensor of [${row.dims.join(', ')}]` : describeValue(row)
  throw new Error(`score_tokens must give one flat row of logits for each token, not ${got}`)
}

/** Python returns a NumPy vector where JavaScript would return an array. Anything else is left for the gate to judge. */
function asList(value: unknown): number[] {
  const isRow = isTensor(value) && value.dims.slice(0, -1).every((size) => size === 1)
  return isRow ? Array.from(tensorNumbers(value)) : (value as number[])
}

/** A cross-encoder's logits stand in a column. */
function asScores(value: unknown): number[] {
  return asList(
    isTensor(value) && value.dims.length === 2 && value.dims[1] === 1 ? { ...value, dims: [value.dims[0]] } : value,
  )
}

function asTokens(reply: InputTokens): InputTokens {
  const sequences: unknown = reply?.sequences
  if (isTensor(sequences)) return { ...reply, sequences: splitRows(sequences) }
  return Array.isArray(sequences) ? { ...reply, sequences: sequences.map(asList) } : reply
}

function splitRows(tensor: Tensor): number[][] {
  const values = Array.from(tensorNumbers(tensor))
  const width = tensor.dims.at(-1) ?? 1
  return Array.from({ length: values.length / width }, (_, row) => values.slice(row * width, (row + 1) * width))
}

function asMatrix(value: unknown): Tensor {
  if (!Array.isArray(value)) return value as Tensor
  const rows = value.map(asList)
  const width = rows[0]?.length ?? 0
  if (rows.some((row) => !Array.isArray(row) || row.length !== width)) {
    throw new Error('embed must return a matrix, or a list of rows of one length')
  }
  return { data: Float32Array.from(rows.flat(), (one) => one ?? NaN), dims: [rows.length, width] }
}

function completeDevice(device: Partial<Device>): Device {
  if (device.kind === 'cpu') return { ...cpuDevice(), ...device }
  return (device.kind === undefined && device.name ? { kind: gpuKind(device.name), ...device } : device) as Device
}

/** `None` stands for a member that is left out. */
export function camelCaseKeys<T>(reply: unknown): T {
  if (!isRecord(reply)) return reply as T
  const given = Object.entries(reply).filter(([, value]) => value !== null)
  const rename = (key: string): string => key.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase())
  return Object.fromEntries(given.map(([key, value]) => [rename(key), asList(value)])) as T
}
