import { listNames } from '../../../base/text.ts'
import { readExternalFiles } from '../../onnx/external-data.ts'
import { type OnnxFile, type OnnxModel, readOnnx } from '../../onnx/read.ts'
import type { ValueInfoProto } from '../../onnx/schema.ts'
import { typeName } from '../../onnx/tensors.ts'
import { ABSENT, type DiffFindings, type ModelSource } from '../difference.ts'
import { diffValues } from '../values.ts'
import type { OpenFiles } from '../weight.ts'
import type { WeightPair } from '../weights.ts'
import { diffGraphs } from './graphs.ts'
import { plainGraph } from './plain-graph.ts'
import { diffWiring } from './wiring.ts'

/** What tools note about their own work. */
const OF_THE_FILE = /^(onnx\.|pkg\.|(date|description|author|license|docs|version)$)/

/** Adds what differs in the graphs and their inputs and outputs, and gives their constants in pairs. */
export async function diffOnnx(
  sources: [ModelSource, ModelSource],
  found: DiffFindings,
  files: OpenFiles,
): Promise<WeightPair[]> {
  const [reference, candidate] = [await read(sources[0]), await read(sources[1])]
  diffPorts('input', reference.model, candidate.model, found)
  diffPorts('output', reference.model, candidate.model, found)

  const [ours, theirs] = [reference, candidate].map(({ model }) =>
    Object.fromEntries(
      model.metadataProps.flatMap(({ key = '', value }) => (OF_THE_FILE.test(key) ? [] : [[key, value]])),
    ),
  )
  for (const one of diffValues('metadata', ours, theirs))
    found.differences.push({ ...one, area: /label|names$/.test(one.where) ? 'labels' : 'settings' })

  const opsets = [reference, candidate].map(({ model }) =>
    Number(model.opsetImport.find(({ domain }) => !domain || domain === 'ai.onnx')?.version),
  )
  if (!Object.is(opsets[0], opsets[1]))
    found.notes.push(`the opsets are ${opsets.join(' and ')}, and what an operator means in each was not compared`)

  const graphs = [plainGraph(reference, files), plainGraph(candidate, files)] as const
  if (graphs.some(({ isCalibrated }) => isCalibrated))
    found.notes.push('the calibrated ranges of activations were not checked, since that takes inputs')
  const pairs = diffGraphs(...graphs, found)
  await diffWiring(graphs[0].wiring, graphs[1].wiring, found)
  return pairs
}

async function read(source: ModelSource): Promise<OnnxFile> {
  if (source.isRemote) for (const name of await readExternalFiles(source.path)) await source.locate(name)
  return readOnnx(source.path)
}

interface PortOutline {
  type: string
  /** A free size is `undefined`. */
  sizes: (number | undefined)[] | undefined
  text: string
}

function diffPorts(side: 'input' | 'output', reference: OnnxModel, candidate: OnnxModel, found: DiffFindings): void {
  const [ours, theirs] = [reference, candidate].map(({ graph }) => {
    const weights = new Set(graph.initializer.map(({ name }) => name))
    const ports = graph[side].filter(({ name }) => side === 'output' || !weights.has(name))
    return new Map(ports.map((port) => [port.name ?? '', outlineOf(port)]))
  }) as [Map<string, PortOutline>, Map<string, PortOutline>]
  const add = (where: string, a = ABSENT, b = ABSENT): void =>
    void found.differences.push({ where, reference: a, candidate: b, area: 'inputs and outputs' })

  const retyped: string[] = []
  for (const name of new Set([...ours.keys(), ...theirs.keys()])) {
    const [a, b] = [ours.get(name), theirs.get(name)]
    // Shape inference fixes sizes of outputs that an exporter left free.
    const differs = (size: number | undefined, axis: number): boolean =>
      size !== b!.sizes![axis] && (side === 'input' || (size !== undefined && b!.sizes![axis] !== undefined))
    const reshaped = a?.sizes && b?.sizes && (a.sizes.length !== b.sizes.length || a.sizes.some(differs))
    const areFloats = a?.type.includes('float') && b?.type.includes('float')
    if (!a || !b || reshaped || (a.type !== b.type && !areFloats)) add(`${side} ${name}`, a?.text, b?.text)
    else if (a.type !== b.type) retyped.push(`${name} (${a.type}, ${b.type})`)
  }
  if (retyped.length > 0) found.notes.push(`${side}s have another precision: ${listNames(retyped, 3)}`)

  const orders = [ours, theirs].map((ports) => [...ports.keys()].filter((name) => ours.has(name) && theirs.has(name)))
  const first = orders[0]!.findIndex((name, at) => name !== orders[1]![at])
  if (first >= 0) add(`the order of the ${side}s`, ...orders.map((names) => listNames(names.slice(first), 3)))
}

function outlineOf({ type: { tensorType } = {} }: ValueInfoProto): PortOutline {
  const type = tensorType ? typeName(tensorType.elemType) : 'no tensor'
  const dims = tensorType?.shape?.dim
  const sizes = dims?.map(({ dimValue }) => (Number(dimValue) > 0 ? Number(dimValue) : undefined))
  const shown = dims?.map(({ dimParam }, axis) => sizes![axis] ?? (dimParam || '?'))
  return { type, sizes, text: shown ? `${type} [${shown.join(', ')}]` : type }
}
