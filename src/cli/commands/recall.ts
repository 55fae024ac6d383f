import { rmdir } from 'node:fs/promises'
import type { DeviceName } from '../../backends/device.ts'
import { GateInputError } from '../../base/errors.ts'
import { checkValue, is, type Rule } from '../../base/options.ts'
import { describeValue } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import { readJson, readText } from '../../formats/text-file.ts'
import { recallGate, runLongContextRecall } from '../../gates/recall/gate.ts'
import { type LongContextRecallOptions, RULES, type SystemName, SYSTEMS } from '../../gates/recall/options.ts'
import { type RecallWording, type TaskName, TASKS } from '../../gates/recall/tasks/wording.ts'
import { defineCommand, numberFlag } from '../command.ts'
import { gateOutput } from '../gate-output.ts'
import {
  type BackendFlags,
  backendForModel,
  DEVICE_FLAG,
  type ModelBackend,
  refuseUnhonoured,
} from '../model-backend.ts'

const WHERE = 'model-gates recall'
const LENGTHS = [131_072, 262_144, 524_288, 1_048_576, 4_194_304]
const GPU_MEMORY_GB = 8
const RESUME_FOLDER = '.model-gates-resume'

const count = (help: string) => numberFlag('N', is.positiveCount, help)

export default defineCommand({
  flags: {
    'base-model': { value: 'MODEL', help: 'The model to measure (required)' },
    model: { value: 'MODEL', help: 'The same as --base-model' },
    'memory-model': { value: 'MODEL', help: 'The model that answers for natural_memory (default: the base model)' },
    encoder: { value: 'MODEL', help: "The model that gives the memory's keys (default: a hashed bag of words)" },
    tokenizer: { value: 'FILE', help: 'The tokenizer.json of an ONNX encoder' },
    systems: { value: 'A,B', as: 'list', help: `Of ${SYSTEMS.join(', ')} (default: all)` },
    lengths: { value: 'N,N', as: 'numbers', rule: RULES.lengths, help: `In tokens (default: ${LENGTHS.join()})` },
    depths: { value: 'X,X', as: 'numbers', rule: RULES.depths, help: 'From 0 to 1 (default: 0,0.25,0.5,0.75,1)' },
    trials: count('Prompts at each length and depth (default: 1)'),
    'min-recall': {
      value: 'X',
      help: 'Gate the first system at this recall, or several: chunk_rag=0.9,natural_memory=0.8',
    },
    'min-effective-length': { value: 'N', help: 'Gate the effective length, of the first system or as SYSTEM=N' },
    reference: {
      value: 'MODEL',
      help: 'Fail on any needle that this model finds in the same prompt, and the base misses',
    },
    task: { value: 'NAME', rule: RULES.task, help: `One of ${TASKS.join(', ')} (default: needle)` },
    language: { value: 'en|zh', rule: RULES.language, help: 'Of the filler and the wording (default: en)' },
    filler: { value: 'FILE', help: 'Hide the needles in this text' },
    wording: { value: 'probe|FILE', help: "The probe model's wording, or a JSON file of { needle, question, ... }" },
    seed: numberFlag('N', RULES.seed, 'The random seed of the keys, values and filler (default: 0)'),
    'short-length': count('The tokens in a control (default: 512)'),
    'hot-window': count('The tokens that sliding_window keeps (default: 32768)'),
    'chunk-tokens': count('The tokens in a chunk or record (default: 512)'),
    'rag-top-k': count('The chunks that chunk_rag retrieves (default: 2)'),
    'memory-top-k-records': count('The records that natural_memory reads (default: 2)'),
    'max-new-tokens': count('The most tokens in an answer (default: 32 for each value)'),
    'gpu-hourly-cost': numberFlag('USD', is.nonNegative, 'For the cost in dollars (default: 0, none)'),
    device: DEVICE_FLAG,
    'gpu-memory-gb': numberFlag('GB', is.nonNegative, `A cap on device memory, 0 for none (default: ${GPU_MEMORY_GB})`),
    'no-4bit': { help: 'Do not load a Transformers model on CUDA as NF4' },
    resume: { value: 'FOLDER', help: `Where an interrupted run keeps its rows (default: ${RESUME_FOLDER})` },
    'no-resume': { help: 'Neither keep rows nor use kept ones' },
  },

  async run(flags, { signal }) {
    const model = flags['base-model'] ?? flags.model
    if (model === undefined) throw new GateInputError(`${WHERE}: --base-model is required`)
    if (flags['base-model'] && flags.model) throw new GateInputError(`${WHERE}: give --base-model or --model, not both`)
    if (flags.resume && flags['no-resume']) throw new GateInputError(`${WHERE}: give --resume or --no-resume, not both`)

    const given: BackendFlags = {
      device: flags.device as DeviceName | undefined,
      'gpu-memory-gb': flags['gpu-memory-gb'],
      'no-4bit': flags['no-4bit'],
    }
    const cap = given['gpu-memory-gb'] ?? GPU_MEMORY_GB
    const underTest = (name: string): ModelBackend => backendForModel(name, { ...given, 'gpu-memory-gb': cap })
    const base = underTest(model)
    const memory = flags['memory-model'] === undefined ? undefined : underTest(flags['memory-model'])
    refuseUnhonoured(given, base, ...(memory ? [memory] : []))
    const encoder =
      flags.encoder === undefined ? undefined : backendForModel(flags.encoder, { tokenizer: flags.tokenizer })
    refuseUnhonoured({ tokenizer: flags.tokenizer }, encoder ?? { ...base, honours: [] })

    const options: LongContextRecallOptions = {
      backend: base.backend,
      memoryBackend: memory?.backend,
      encoder: encoder?.backend,
      reference: flags.reference === undefined ? undefined : backendForModel(flags.reference, {}).backend,
      systems: (flags.systems as SystemName[] | undefined) ?? SYSTEMS,
      lengths: flags.lengths ?? LENGTHS,
      depths: flags.depths,
      trials: flags.trials,
      minRecall: readLimit('min-recall', flags['min-recall'], is.fraction) ?? false,
      minEffectiveLength: readLimit('min-effective-length', flags['min-effective-length'], is.positiveCount),
      task: flags.task as TaskName | undefined,
      language: flags.language as LongContextRecallOptions['language'],
      filler: await readFiller(flags.filler),
      wording: await readWording(flags.wording),
      seed: flags.seed,
      shortLength: flags['short-length'],
      hotWindow: flags['hot-window'],
      chunkTokens: flags['chunk-tokens'],
      topK: flags['rag-top-k'],
      memoryTopKRecords: flags['memory-top-k-records'],
      maxNewTokens: flags['max-new-tokens'],
      gpuHourlyCost: flags['gpu-hourly-cost'],
      resume: flags['no-resume'] ? undefined : (flags.resume ?? RESUME_FOLDER),
      signal,
    }
    const result = await runLongContextRecall(options)
    // This fails, as it should, while the folder holds another run's rows.
    if (options.resume === RESUME_FOLDER) await rmdir(RESUME_FOLDER).catch(() => {})
    return gateOutput(result, recallGate)
  },
})

/** `0.9`, or `chunk_rag=0.9,natural_memory=0.8`. */
function readLimit(flag: string, text: string | undefined, rule: Rule): number | Record<string, number> | undefined {
  if (text === undefined) return undefined
  const read = (part: string): number => {
    const value = part.trim() && Number.isFinite(Number(part)) ? Number(part) : part
    checkValue(`${WHERE}: --${flag}`, value, rule)
    return value as number
  }
  if (!text.includes('=')) return read(text)
  const limits = new Map<string, number>()
  for (const pair of text.split(',')) {
    const [, name, value] = /^\s*([^=\s]+)\s*=(.*)$/.exec(pair) ?? []
    if (!name) throw new GateInputError(`${WHERE}: --${flag} takes SYSTEM=LIMIT, not ${describeValue(pair)}`)
    if (limits.has(name)) throw new GateInputError(`${WHERE}: --${flag} names ${describeValue(name)} twice`)
    limits.set(name, read(value!))
  }
  return Object.fromEntries(limits)
}

async function readFiller(path: string | undefined): Promise<string | undefined> {
  if (path === undefined) return undefined
  const text = await readText(path)
  checkValue(showPath(path), text, RULES.filler)
  return text
}

async function readWording(wording: string | undefined): Promise<LongContextRecallOptions['wording']> {
  if (wording === undefined || wording === 'probe') return wording
  const json = await readJson(wording)
  checkValue(showPath(wording), json, is.object)
  return json as RecallWording
}
