import { DoesNotFitError, GateInputError } from '../../base/errors.ts'
import { type NumberArray, type Tensor, tensorNumbers } from '../../base/tensor.ts'
import { formatCount, printable } from '../../base/text.ts'
import { fixedSize, type Graph, type Port } from './graph.ts'
import { emptyPast, isPast, type Past } from './past.ts'

/** One input's share of an output. `dims` leaves out the batch axis. */
export interface OutputRow {
  values: NumberArray
  dims: readonly number[]
}

export interface FedTokens {
  ids: number[]
  typeIds?: number[]
}

export interface TokenFeeder {
  graph: Graph
  ids: Port
  output: string
  padId: number
  padTo: number | undefined
  contextSize: number
  /** The config.json beside the model, or an empty object. */
  config: Record<string, unknown>
}

export function refuseIfLong(tokens: number, contextSize: number): void {
  if (tokens > contextSize)
    throw new DoesNotFitError(`${formatCount(tokens)} tokens do not fit in ${formatCount(contextSize)}`)
}

/** Runs the inputs as one padded batch, or in batches of the size that the graph fixes. */
export async function runTokens(feeder: TokenFeeder, encodings: FedTokens[]): Promise<OutputRow[]> {
  for (const { ids } of encodings) refuseIfLong(ids.length, feeder.contextSize)
  const size = fixedSize(feeder.ids, 0) ?? encodings.length
  const rows: OutputRow[] = []
  for (let start = 0; start < encodings.length; start += size) {
    const batch = Array.from({ length: size }, (_, row) => encodings[start + row] ?? encodings[start]!)
    const output = (await feeder.graph.run(feedsFor(feeder, batch), [feeder.output]))[feeder.output]!
    rows.push(...batchRows(output, size).slice(0, encodings.length - start))
  }
  return rows
}

export function batchRows(output: Tensor, size: number): OutputRow[] {
  const values = tensorNumbers(output) as NumberArray
  const width = values.length / size
  return Array.from({ length: size }, (_, row) => ({
    values: values.subarray(row * width, (row + 1) * width),
    dims: output.dims.slice(1),
  }))
}

/** The vectors of an output that has one for each token, without the padding's. */
export function tokenRows({ values, dims }: OutputRow, tokens: number): NumberArray[] {
  const width = dims.at(-1) ?? 1
  const length = Math.min(tokens, values.length / width)
  return Array.from({ length }, (_, at) => values.subarray(at * width, (at + 1) * width))
}

/** With `past`, the tokens continue those that it holds. */
export function feedsFor(feeder: TokenFeeder, batch: FedTokens[], past?: Past): Record<string, Tensor> {
  const { graph, ids: idsPort, padId, padTo, config } = feeder
  const length = fixedSize(idsPort, 1) ?? padTo ?? Math.max(...batch.map(({ ids }) => ids.length))
  const before = past?.length ?? 0
  const fill = (value: (encoding: FedTokens, at: number) => number, width = length): Tensor => ({
    data: batch.flatMap((encoding) => Array.from({ length: width }, (_, at) => value(encoding, at))),
    dims: [batch.length, width],
  })
  const feedFor = (port: Port): Tensor => {
    const { name, shape } = port
    const single = (value: number): Tensor => ({ data: [value], dims: shape.map(() => 1) })
    if (name === idsPort.name) return fill(({ ids }, at) => ids[at] ?? padId)
    if (/mask/.test(name)) return fill(({ ids }, at) => Number(at < before + ids.length), before + length)
    if (/token_type|segment/.test(name)) return fill(({ typeIds }, at) => typeIds?.[at] ?? 0)
    if (name === 'position_ids') return fill((_, at) => before + at)
    if (name === 'cache_position') return { data: Array.from({ length }, (_, at) => before + at), dims: [length] }
    if (name === 'use_cache_branch') return single(Number(before > 0))
    if (name === 'num_logits_to_keep') return single(length)
    if (isPast(port)) return past?.tensors[name] ?? emptyPast(port, batch.length, config)
    throw new GateInputError(
      `onnx: cannot fill the input ${printable(name)} from text. Feed it through run(), in a defineBackend() of your own.`,
    )
  }
  return Object.fromEntries(graph.inputs.map((input) => [input.name, feedFor(input)]))
}
