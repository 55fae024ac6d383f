import { DoesNotFitError, GateInputError } from '../../base/errors.ts'
import { type Tensor, tensorNumbers } from '../../base/tensor.ts'
import { formatCount, printable } from '../../base/text.ts'
import type { Encoding } from '../tokenizer.ts'
import { fixedSize, type Graph, type Port } from './graph.ts'

/** One input's share of an output. `dims` leaves out the batch axis. */
export interface OutputRow {
  values: ArrayLike<number> & { slice(start: number, end: number): ArrayLike<number> }
  dims: readonly number[]
}

export interface TokenFeeder {
  graph: Graph
  ids: Port
  output: string
  padId: number
  padTo: number | undefined
  contextSize: number
}

export function refuseIfLong(tokens: number, contextSize: number): void {
  if (tokens > contextSize)
    throw new DoesNotFitError(`${formatCount(tokens)} tokens do not fit in ${formatCount(contextSize)}`)
}

/** Runs the inputs as one padded batch, or in batches of the size that the graph fixes. */
export async function runTokens(feeder: TokenFeeder, encodings: Encoding[]): Promise<OutputRow[]> {
  for (const { ids } of encodings) refuseIfLong(ids.length, feeder.contextSize)
  const size = fixedSize(feeder.ids, 0) ?? encodings.length
  const rows: OutputRow[] = []
  for (let start = 0; start < encodings.length; start += size) {
    const batch = Array.from({ length: size }, (_, row) => encodings[start + row] ?? encodings[start]!)
    const output = (await feeder.graph.run(feedsFor(feeder, batch), [feeder.output]))[feeder.output]!
    const values = tensorNumbers(output)
    const width = values.length / size
    for (let row = 0; row < size && start + row < encodings.length; row++) {
      rows.push({
        values: size === 1 ? values : values.slice(row * width, (row + 1) * width),
        dims: output.dims.slice(1),
      })
    }
  }
  return rows
}

function feedsFor({ graph, ids: idsPort, padId, padTo }: TokenFeeder, batch: Encoding[]): Record<string, Tensor> {
  const length = fixedSize(idsPort, 1) ?? padTo ?? Math.max(...batch.map(({ ids }) => ids.length))
  const fill = (value: (encoding: Encoding, at: number) => number): Tensor => ({
    data: batch.flatMap((encoding) => Array.from({ length }, (_, at) => value(encoding, at))),
    dims: [batch.length, length],
  })
  const feedFor = ({ name }: Port): Tensor => {
    if (name === idsPort.name) return fill(({ ids }, at) => ids[at] ?? padId)
    if (/mask/.test(name)) return fill(({ ids }, at) => Number(at < ids.length))
    if (/token_type|segment/.test(name)) return fill(({ typeIds }, at) => typeIds?.[at] ?? 0)
    if (name === 'position_ids') return fill((_, at) => at)
    throw new GateInputError(
      `onnx: cannot fill the input ${printable(name)} from text. Feed it through run(), in a defineBackend() of your own.`,
    )
  }
  return Object.fromEntries(graph.inputs.map((input) => [input.name, feedFor(input)]))
}
