import type { GenerateRequest } from '../../backends/backend.ts'
import type { WithAbilities } from '../../backends/open.ts'
import { GateInputError, isGateInputError, isRecord, messageOf } from '../../base/errors.ts'
import { describeValue, printable, printableLines } from '../../base/text.ts'
import { fromReference } from '../engine/session.ts'
import { checkReply, generateWhole, type RecallModel, refuseEcho, statusOf } from './ask.ts'
import { GIB, NO_COSTS, requestCosts } from './costs.ts'
import { watchRam } from './peak-ram.ts'
import type { RecallRow } from './result.ts'
import type { RecallSettings } from './settings.ts'
import type { RecallDocument, RecallSystem, Served } from './systems/system.ts'
import { tokenizeLong } from './tasks/counted-text.ts'
import { BEFORE_QUESTION } from './tasks/document.ts'
import { holdsText, isRightAnswer, statesValue } from './tasks/score.ts'
import type { NeedleTask } from './tasks/task.ts'

export type Place = Pick<
  RecallRow,
  'control' | 'context_tokens' | 'depth' | 'trial' | 'needle_token' | 'needle_crosses_chunks'
>

export interface Prompted {
  place: Place
  task: NeedleTask
  system: RecallSystem
  /** In the tokens of `model`. */
  document: RecallDocument
  /** The tokens of the whole prompt, where they have been counted already. */
  wholeTokens: number | undefined
  model: RecallModel
  reference: WithAbilities<'generate'> | undefined
}

/** Asks one system one question. Only misuse and an interruption throw: any other failure is the row's status. */
export async function measureRow(asked: Prompted, settings: RecallSettings): Promise<RecallRow> {
  const { place, task, system, document, reference } = asked
  const row: RecallRow = {
    system: system.name,
    ...place,
    query: task.question,
    expected: task.values.join(', '),
    status: 'ok',
    error: null,
    response: null,
    target_reachable: !system.window,
    target_retrieved: null,
    quality_pass: false,
    quality_expected: false,
    quality_correct: false,
    leaked: false,
    generated_tokens: null,
    prefill_proxy_s: null,
    batch_size: 1,
    public_input_tokens: null,
    memory_prefix_tokens: null,
    ...NO_COSTS,
  }
  const stopWatching = watchRam()
  let request: GenerateRequest | undefined
  try {
    request = await fillRow(row, asked, settings)
  } catch (error) {
    // A backend that is being shut down fails too, and that says nothing about it.
    document.signal.throwIfAborted()
    if (isGateInputError(error)) throw error
    row.status = statusOf(error)
    row.error = printableLines(messageOf(error), 5)
  } finally {
    row.peak_ram_gb = stopWatching() / GIB
  }
  row.quality_expected = row.target_reachable
  row.quality_correct = row.status === 'ok' && row.quality_pass === row.quality_expected
  if (reference && request) row.reference = await askReference(reference, request, asked)
  return row
}

// It fills the row as it goes, so that a row that fails keeps what was measured before.
async function fillRow(row: RecallRow, asked: Prompted, settings: RecallSettings): Promise<GenerateRequest> {
  const { task, system, document, model } = asked
  const { question, answerPrefix } = task
  const maxTokens = settings.maxNewTokens

  const ingestStart = performance.now()
  const serve: unknown = await system.ingest(document)
  row.ingest_ms = performance.now() - ingestStart
  if (typeof serve !== 'function') throw misuse(system, `ingest() must return a function, not ${describeValue(serve)}`)
  const serveStart = performance.now()
  const served = checkServed(system, await serve({ question, answerPrefix, maxTokens }))
  const serveMs = performance.now() - serveStart
  const { context, memoryPrefixTokens = 0, figures = {} } = served
  for (const [name, value] of Object.entries(figures)) {
    if (name !== 'reader_ms' && (name in row || RESERVED.includes(name))) {
      throw misuse(system, `the figure ${printable(name)} is the gate's own`)
    }
    row[name] = value
  }

  const prompt = (context ?? document.text) + BEFORE_QUESTION + question
  const request = { prompt, maxTokens, ...(answerPrefix && { answerPrefix }) }
  if (context !== undefined) row.target_retrieved = task.evidence.every((text) => holdsText(context, text))
  if (system.window) row.target_reachable = row.target_retrieved!

  const known = context === document.text ? asked.wholeTokens : undefined
  const counted = context === undefined ? null : (known ?? (await tokenizeLong(model, prompt)).length)
  const generateStart = performance.now()
  const reply = served.reply ? checkReply(served.reply) : await generateWhole(model, request, counted!)
  const timing = { beforeMs: served.reply ? 0 : serveMs, totalMs: serveMs + performance.now() - generateStart }

  const generated = (reply.tokens ?? reply.tokenTimesMs ?? (await model.tokenize(reply.text))).length
  // A recording's speed says nothing of the model's.
  if (served.reply || !model.replayed)
    Object.assign(row, requestCosts(reply, generated, timing, settings.gpuHourlyCost))
  row.prefill_proxy_s = row.first_token_latency_s
  row.generated_tokens = generated
  row.hot_kv_tokens = reply.promptTokens ?? counted
  row.memory_prefix_tokens = memoryPrefixTokens
  row.public_input_tokens = row.hot_kv_tokens === null ? null : row.hot_kv_tokens - memoryPrefixTokens
  row.response = reply.text
  const isRight = isRightAnswer(reply.text, task)
  if (isRight) refuseEcho(reply, generated, request)
  row.quality_pass = isRight
  // The document counts too, since a system can bring into the prompt what it kept from an earlier one.
  const given = (value: string): boolean => holdsText(prompt, value) && document.text.includes(value)
  row.leaked = task.values.some((value) => statesValue(reply.text, value) && !given(value))
  return request
}

const RESERVED = ['control', 'reference', 'resumed']

function checkServed(system: RecallSystem, served: unknown): Served {
  const { context, reply } = isRecord(served) ? served : { context: undefined, reply: undefined }
  if (typeof context === 'string' || (context === undefined && reply && !system.window)) return served as Served
  const wanted = system.window ? '{ context }, since it is a window' : '{ context } or { reply }'
  throw misuse(system, `it must serve ${wanted}, not ${describeValue(served)}`)
}

function misuse(system: RecallSystem, problem: string): GateInputError {
  return new GateInputError(`recall: the system ${printable(system.name)}: ${problem}`)
}

async function askReference(
  reference: WithAbilities<'generate'>,
  request: GenerateRequest,
  { place, task, document }: Prompted,
): Promise<NonNullable<RecallRow['reference']>> {
  const ask = async (): Promise<NonNullable<RecallRow['reference']>> => {
    try {
      const counter = reference.tokenize && { tokenize: reference.tokenize.bind(reference) }
      const counted = counter ? (await tokenizeLong(counter, request.prompt)).length : 0
      const { text } = await generateWhole(reference, request, counted)
      return { status: 'ok', response: text, quality_pass: isRightAnswer(text, task) }
    } catch (error) {
      if (statusOf(error) === 'error') throw error
      return { status: statusOf(error), response: null, quality_pass: false }
    }
  }
  return fromReference(`at ${place.context_tokens} tokens, depth ${place.depth}`, ask).finally(() =>
    document.signal.throwIfAborted(),
  )
}
