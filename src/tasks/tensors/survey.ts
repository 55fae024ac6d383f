import { createHash } from 'node:crypto'
import type { Abilities, InputPort } from '../../backends/backend.ts'
import { formatFigure } from '../../base/figures.ts'
import { largest } from '../../base/statistics.ts'
import { isTypedArray, type Tensor } from '../../base/tensor.ts'
import { countOf, listNames, plural } from '../../base/text.ts'
import { tableOf, type View } from '../../base/view.ts'
import { isMeasure } from '../../kinds/judge.ts'
import type { Outputs } from '../../kinds/tensor/named.ts'
import type { TypedTensor } from '../../kinds/tensor/operand.ts'
import type { OutputMeasure } from '../../kinds/tensor/output.ts'
import type { Survey, SurveyedCase } from '../task.ts'
import type { TensorCase } from './made-up.ts'
import { ARE_PORTS, type Feeds, portDifferences } from './ports.ts'
import type { Range } from './values.ts'

/** What the task `run` adds to a gate's result. */
export interface RunFigures {
  /** Only when the inputs were made up: what each was drawn from, and each case's shapes. */
  made_up?: { seed: number; ranges: Record<string, Range>; shapes: Record<string, readonly number[]>[] }
  /** Each output's figures, in its worst case. */
  outputs?: { name: string; max_error: number; nmse: number; cosine: number }[]
}

interface Seen extends Pick<TensorCase, 'madeUp'> {
  shapes: Record<string, readonly number[]>
  inputs: string
  /** The reference's. */
  outputs: { name: string; shape: string; digest: string }[]
  ports: string[]
}

type Cases = SurveyedCase<Seen>[]

const LONE = 'the output'

function digestOf(tensors: Tensor[]): string {
  const hash = createHash('sha256')
  for (const { data, dims } of tensors) {
    // Adding 0 makes -0 the same value as 0.
    const values = data instanceof Float32Array || data instanceof Float64Array ? data.map((one) => one + 0) : data
    hash.update(`${dims.join()};`).update(isTypedArray(values) ? values : JSON.stringify(values))
  }
  return hash.digest('hex').slice(0, 16)
}

export const portsOf = ({ inputPorts }: Abilities): InputPort[] | undefined =>
  ARE_PORTS(inputPorts) ? undefined : inputPorts

export const surveyOf = (feedsOf: (one: TensorCase) => Feeds): Survey<TensorCase, Outputs, Seen> => ({
  check: "has inputs that move the reference's outputs",

  see(one, outputs, { reference, candidate }) {
    const feeds = feedsOf(one)
    return {
      madeUp: one.madeUp,
      shapes: Object.fromEntries(Object.entries(feeds).map(([name, { dims }]) => [name, dims])),
      inputs: digestOf(
        Object.keys(feeds)
          .sort()
          .map((name) => feeds[name]!),
      ),
      outputs: Array.from(outputs as Map<string | undefined, TypedTensor>, ([name = LONE, tensor]) => ({
        name,
        shape: tensor.dims.join(),
        digest: digestOf([tensor]),
      })),
      ports: portDifferences(portsOf(reference) ?? [], portsOf(candidate) ?? []),
    }
  },

  judge(cases) {
    const { moved, fixed } = dependence(cases)
    if (moved.length > 0 || !cases[0]!.seen.madeUp)
      return { pass: true, message: `${countOf(moved.length, moved.length + fixed.length, 'output')} seen to change` }
    const message = `made-up inputs of one size all gave the same ${listNames(fixed)}, so a constant would pass. Give cases, or other ranges.`
    return { pass: false, message }
  },

  findings(cases) {
    const { madeUp, ports } = cases[0]!.seen
    const { fixed } = dependence(cases)
    const notes = [
      madeUp &&
        `the inputs were made up, from seed ${madeUp.seed}: real ones may differ more. To use your own, give cases`,
      ...ports,
      fixed.length > 0 && `the reference's ${listNames(fixed)} did not change with its inputs`,
    ]
    const figures = {
      ...(madeUp && { seed: madeUp.seed, made_up: { ...madeUp, shapes: cases.map(({ seen }) => seen.shapes) } }),
      outputs: byOutput(cases),
    }
    return { figures, notes: notes.filter((note) => typeof note === 'string') }
  },
})

/** The outputs that other inputs were seen to change, and those that were seen not to. */
function dependence(cases: Cases): Record<'moved' | 'fixed', string[]> {
  const first = new Map<string, { inputs: string; digest: string }>()
  const moves = new Map<string, boolean>()
  for (const { madeUp, shapes, inputs, outputs } of cases.map(({ seen }) => seen)) {
    for (const { name, shape, digest } of outputs) {
      // An output that only follows the inputs' sizes proves nothing, so like is held against like.
      const group = JSON.stringify([name, madeUp ? shapes : shape])
      const earlier = first.get(group)
      if (!earlier) first.set(group, { inputs, digest })
      else if (madeUp || earlier.inputs !== inputs) moves.set(name, moves.get(name) || earlier.digest !== digest)
    }
  }
  const having = (moved: boolean): string[] => [...moves.keys()].filter((name) => moves.get(name) === moved)
  return { moved: having(true), fixed: having(false) }
}

function byOutput(cases: Cases): RunFigures['outputs'] {
  const byName = new Map<string, OutputMeasure[]>()
  for (const { id, measures } of cases) {
    for (const one of measures.filter(isMeasure) as OutputMeasure[]) {
      const name = one.id!.slice(id.length + 1) || LONE
      if (!byName.get(name)?.push(one)) byName.set(name, [one])
    }
  }
  return Array.from(byName, ([name, measures]) => ({
    name,
    max_error: largest(measures, ({ error }) => error),
    nmse: largest(measures, ({ nmse }) => nmse),
    cosine: -largest(measures, ({ cosine }) => -cosine),
  }))
}

export function outputsView({ outputs = [] }: RunFigures): View {
  const rows = outputs.map(({ name, max_error, nmse, cosine }) => [
    name,
    formatFigure({ name: 'atol', value: Number(max_error ?? NaN) }),
    formatFigure({ name: 'maxNmse', value: Number(nmse ?? NaN) }),
    formatFigure({ name: 'minCosine', value: Number(cosine ?? NaN) }),
  ])
  return [
    tableOf(
      `The worst case of ${plural(outputs.length, 'output')}`,
      ['output', 'largest error', 'NMSE', 'cosine'],
      rows,
      1,
    ),
  ]
}
