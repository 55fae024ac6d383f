import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkOptions, checkValue, is, type Rule, unknownName } from '../../base/options.ts'
import { printable } from '../../base/text.ts'
import { type LongContextRecallOptions, RULES, type SystemName, SYSTEMS } from './options.ts'
import { type TaskSettings, VALUES_PER_KEY } from './tasks/task.ts'
import { resolveWording } from './tasks/wording.ts'

/** All that decides the prompts and the verdict, as plain JSON. */
export interface RecallSettings extends TaskSettings {
  model: string
  memoryModel: string | null
  reference: string | null
  encoder: string | null
  lengths: number[]
  depths: number[]
  trials: number
  seed: number
  systems: string[]
  /** For each system, the one that runs its controls: `dense_full_kv`, unless another model answers for it. */
  controlOf: Record<string, string>
  minRecall: Record<string, number>
  minEffectiveLength: Record<string, number>
  /** The systems whose prompts the reference answers too. */
  compared: string[]
  maxLosses: number
  shortLength: number | null
  maxNewTokens: number
  hotWindow: number
  chunkTokens: number
  topK: number
  memoryTopKRecords: number
  gpuHourlyCost: number | null
}

export function readSettings(options: LongContextRecallOptions): RecallSettings {
  checkOptions('recall', options, RULES, ['backend', 'lengths'])
  const { task = 'needle', language = 'en', minRecall = 0.9 } = options
  const systems = systemNames(options)
  for (const name of ['encoder', 'memoryBackend'] as const) {
    if (options[name] && !systems.includes('natural_memory')) {
      throw new GateInputError(`recall: ${name} serves natural_memory, which is not among the systems`)
    }
  }
  if (options.maxLosses !== undefined && !options.reference) {
    throw new GateInputError('recall: maxLosses needs a reference')
  }

  const limits = {
    minRecall: limitsBySystem('minRecall', minRecall, is.fraction, systems),
    minEffectiveLength: limitsBySystem('minEffectiveLength', options.minEffectiveLength, is.positiveCount, systems),
  }
  const gated = systems.filter((name) => Object.values(limits).some((limit) => Object.hasOwn(limit, name)))
  const hasOwnModel = (name: string): boolean =>
    !isBuiltIn(name) || (name === 'natural_memory' && options.memoryBackend !== undefined)

  return {
    model: options.backend.name,
    memoryModel: options.memoryBackend?.name ?? null,
    reference: options.reference?.name ?? null,
    encoder: options.encoder?.name ?? null,
    task,
    language,
    wording: resolveWording(language, task, options.wording),
    lengths: noRepeats('lengths', options.lengths).toSorted((a, b) => a - b),
    depths: noRepeats('depths', options.depths ?? [0, 0.25, 0.5, 0.75, 1]).toSorted((a, b) => a - b),
    trials: options.trials ?? 1,
    seed: options.seed ?? 0,
    systems,
    controlOf: Object.fromEntries(systems.map((name) => [name, hasOwnModel(name) ? name : 'dense_full_kv'])),
    ...limits,
    compared: !options.reference ? [] : gated.length > 0 ? gated : systems.slice(0, 1),
    maxLosses: options.maxLosses ?? 0,
    shortLength: options.shortLength ?? null,
    maxNewTokens: options.maxNewTokens ?? 32 * (task === 'multi-value' ? VALUES_PER_KEY : 1),
    hotWindow: options.hotWindow ?? 32_768,
    chunkTokens: options.chunkTokens ?? 512,
    topK: options.topK ?? 2,
    memoryTopKRecords: options.memoryTopKRecords ?? 2,
    gpuHourlyCost: options.gpuHourlyCost || null,
  }
}

function isBuiltIn(name: string): name is SystemName {
  return SYSTEMS.some((one) => one === name)
}

function systemNames({ systems, minRecall, minEffectiveLength }: LongContextRecallOptions): string[] {
  const named = [minRecall, minEffectiveLength].flatMap((limit) => (isRecord(limit) ? Object.keys(limit) : []))
  const chosen = systems ?? (named.length > 0 ? [...new Set(named)] : ['dense_full_kv'])
  const names = chosen.map((system) => {
    if (typeof system === 'string') {
      if (!isBuiltIn(system)) throw unknownName('recall', 'system', system, SYSTEMS)
      return system
    }
    if (isBuiltIn(system.name)) throw new GateInputError(`recall: a system of your own cannot be named ${system.name}`)
    return system.name
  })
  return [...noRepeats('systems', names)]
}

function limitsBySystem(
  option: string,
  limit: LongContextRecallOptions['minRecall'],
  each: Rule,
  systems: string[],
): Record<string, number> {
  if (limit === undefined || limit === false) return {}
  if (typeof limit === 'number') return { [systems[0]!]: limit }
  if (Object.keys(limit).length === 0) throw new GateInputError(`recall: ${option} names no system`)
  for (const [name, value] of Object.entries(limit)) {
    checkValue(`recall: ${option}.${printable(name)}`, value, each)
    if (systems.includes(name)) continue
    if (!isBuiltIn(name)) throw unknownName(`recall: ${option}`, 'system', name, systems)
    throw new GateInputError(`recall: ${option} names ${name}, which is not among the systems`)
  }
  return { ...limit }
}

function noRepeats<T extends number | string>(option: string, items: readonly T[]): readonly T[] {
  const repeated = items.find((item, index) => items.indexOf(item) !== index)
  if (repeated !== undefined) throw new GateInputError(`recall: ${option} holds ${printable(String(repeated))} twice`)
  return items
}
