import { updatesSnapshots } from '../../backends/approved/index.ts'
import type { Backend } from '../../backends/backend.ts'
import { cpuDevice } from '../../backends/cpu.ts'
import { describeDevice, type Device } from '../../backends/device.ts'
import { instructionSets } from '../../backends/instruction-sets.ts'
import { storedIn } from '../../backends/stored.ts'
import { GateInputError, isGateInputError, messageOf } from '../../base/errors.ts'
import { checkOptions, checkValue, given, is } from '../../base/options.ts'
import { plural, printable } from '../../base/text.ts'
import { toPlainJson } from '../../formats/plain-json.ts'
import { idleLast } from '../../gates/agreement/idle-settings.ts'
import { type AgreementOptions, checkAgreementOptions } from '../../gates/agreement/options.ts'
import { override } from '../../gates/engine/tape.ts'
import { nounOf } from '../../tasks/task.ts'
import { leadingLimit } from '../figure.ts'
import { pairGraphs } from '../graph/pair.ts'
import { failedChecks, failureOf, type GateTrial, LATENCY_CHECK, runTrial } from '../trial.ts'
import { batchCause } from './batching.ts'
import { fileDifferences, settingCauses } from './files.ts'
import { promptCauses, tokenCauses } from './input.ts'
import { explanationMessage } from './message.ts'
import { tryDifferences } from './mixes.ts'
import { type NodeCauses, nodeCauses, nodeErrors } from './node-causes.ts'
import { searchNodes } from './nodes.ts'
import { orderCauses } from './order.ts'
import type { DisagreementCause, Explanation, NodeError } from './result.ts'
import { sampleOf } from './sample.ts'

export interface ExplainOptions extends AgreementOptions {
  /** On how many cases each ONNX node, or difference of a GGUF file, is tried. Default 16, or 3 texts or conversations. */
  sample?: number
  /** The most nodes that are tried alone, those that add most error first. Default 80. */
  budget?: number
}

const WHERE = 'explain'
const SEED = 1
const SAMPLE = { cases: 16, streams: 3 }
const BUDGET = 80
const BATCH_CHECK = 'answers a case alone as it does in a batch'

/** Runs an agreement gate, and looks for why its sides differ: in their files, their input, batching, and ONNX nodes. */
export async function explainDisagreement(all: ExplainOptions): Promise<Explanation> {
  checkValue(`${WHERE}: the options`, all, is.object)
  const { sample, budget, ...options } = all
  checkOptions(WHERE, { sample, budget }, { sample: is.positiveCount, budget: is.positiveCount })
  checkAgreementOptions(options)
  const stored = storedIn(options.reference)
  if (stored?.kind === 'approved' && (stored.update ?? updatesSnapshots()))
    throw new GateInputError(`${WHERE}: it approves no answers. Give approved(path, { update: false }).`)

  const { base, causes: seen } = await firstRun(options)
  const diff = await fileDifferences(options, options.signal)
  const isRed = !base?.result.pass
  const differs = base?.task && (isRed || base.loss > 0)
  const graphs = differs ? await inGraphs(options, base, { sample, budget }) : undefined
  const failed = base ? failedChecks(base.result) : []
  const disagrees = isRed && failed.join() !== LATENCY_CHECK
  const mayBeCut =
    !base?.task || seen.some(({ stage }) => stage === 'input') || base.rows.some(({ refused }) => refused)
  const run = { task: options.task, texts: options.texts, mayBeCut }
  const differences = idleLast(diff.differences, run)
  const mixes =
    disagrees && base?.task && differences.length > 0
      ? await tryDifferences({ options, base, differences, sample: sampleFor(base, sample), budget: budget ?? BUDGET })
      : undefined
  const { causes, notes } = orderCauses({
    differences,
    run,
    mixes,
    seen: [...seen, ...(graphs?.instead ?? [])],
    settings: isRed ? await settingCauses(options) : [],
    graphs: graphs?.found,
    isRed: disagrees,
    onlyBatches: failed.join() === BATCH_CHECK,
  })

  const explanation: Omit<Explanation, 'message'> = {
    pass: !isRed,
    causes,
    notes: [
      ...(failed.includes(LATENCY_CHECK) ? ['why the candidate is slow was not looked into'] : []),
      ...notes,
      ...(mixes?.notes ?? []),
      ...(graphs?.notes ?? []),
      ...diff.notes,
    ],
    figure: (base && leadingLimit(base.result)?.name) ?? null,
    nodes: graphs?.nodes ?? [],
    processor: cpuDevice().name,
    instruction_sets: await instructionSets(),
    seed: SEED,
    gate: base?.result ?? null,
  }
  return toPlainJson({ ...explanation, message: explanationMessage(explanation) })
}

const sampleFor = (base: GateTrial, size: number | undefined): Set<string> =>
  sampleOf(base, size ?? ('pairs' in base.task! ? SAMPLE.streams : SAMPLE.cases), SEED)

/** The gate itself, and what shows in it. It has no `base` when the candidate does not load. */
async function firstRun(options: AgreementOptions): Promise<{ base?: GateTrial; causes: DisagreementCause[] }> {
  const causes: DisagreementCause[] = []
  let batching: DisagreementCause | undefined
  let unloaded: unknown
  const open: Backend['open'] = async (context) => {
    try {
      return await options.candidate.open(context)
    } catch (error) {
      throw (unloaded = error)
    }
  }
  const candidate = options.candidate === options.reference ? options.candidate : override(options.candidate, { open })
  try {
    const base = await runTrial(
      'explain',
      { ...options, candidate },
      {
        async inspect({ task, cases, rows, sides }) {
          const prompts = await promptCauses(task, cases, sides)
          causes.push(...(prompts.length > 0 ? prompts : tokenCauses(rows)))
          if (options.batchSize && 'call' in task) batching = await batchCause({ task, cases, rows, sides }, options)
        },
      },
    )
    if (!base.task) causes.push(thrown(base.result.checks.find(({ status }) => status === 'failed')!.message))
    if (batching && failedChecks(base.result).includes(BATCH_CHECK)) causes.push(batching)
    return { base, causes }
  } catch (error) {
    // A file that the runtime refuses is misuse, unless the diff can say what is wrong with it.
    if (error !== unloaded || (await fileDifferences(options, options.signal)).differences.length === 0) throw error
    return { causes: [thrown(messageOf(error))] }
  }
}

/** ONNX Runtime's errors name the node. */
function thrown(message: string): DisagreementCause {
  const node = /node\. Name:'([^']+)'|Node \(([^)]+)\)/.exec(message)?.slice(1).find(Boolean)
  return { where: node ?? 'the candidate', evidence: printable(message, 500), stage: 'run' }
}

const areApart = (a: Device, b: Device): boolean => a.kind !== b.kind || a.api !== b.api

interface InGraphs {
  notes: string[]
  /** What stands for the nodes when they cannot be searched. */
  instead?: DisagreementCause[]
  found?: NodeCauses
  nodes?: NodeError[]
}

async function inGraphs(
  options: AgreementOptions,
  base: GateTrial,
  sizes: Pick<ExplainOptions, 'sample' | 'budget'>,
): Promise<InGraphs> {
  const unsearched = (why: string): InGraphs => ({ notes: [`the nodes were not searched: ${why}`] })
  const deviceOf = (role: string) => base.result.backends.find((one) => one.role === role)?.device ?? null
  const devices = { reference: deviceOf('reference'), candidate: deviceOf('candidate') }
  const signal = options.signal ?? new AbortController().signal
  if (base.loss === 0) return unsearched('case by case, the outputs are equal')
  if (base.rows.every(({ skipped }) => skipped)) return unsearched(failureOf(base.result))

  let pair
  try {
    pair = await pairGraphs(options, signal, devices)
    if (!pair) return unsearched('that takes onnx() on both sides')
    if (pair.strangers) {
      const evidence =
        'the two graphs share no names for their inner values, so their nodes cannot be matched. Compare the candidate with the file that it was made from'
      const instead: DisagreementCause[] = base.result.pass
        ? []
        : [{ where: 'the whole graph', evidence, stage: 'nodes' }]
      return { ...unsearched('the graphs share no names'), instead }
    }
    const limit = leadingLimit(base.result)
    const { budget = BUDGET } = given(sizes)
    const sample = sampleFor(base, sizes.sample)
    const found = await searchNodes({ pair, options, devices, base, sample, limit, budget })
    const { notes, ...causes } = nodeCauses(found, pair, {
      limit,
      isRed: !base.result.pass,
      tried: plural(sample.size, nounOf(base.task!)),
    })
    if (devices.reference && devices.candidate && areApart(devices.reference, devices.candidate))
      notes.push(
        `the reference's nodes ran on ${describeDevice(devices.reference)}, and the candidate's on ${describeDevice(devices.candidate)}`,
      )
    return { notes, found: causes, nodes: nodeErrors(found, pair) }
  } catch (error) {
    if (!isGateInputError(error)) throw error
    return unsearched(printable(error.message, 400))
  } finally {
    await pair?.close()
  }
}
