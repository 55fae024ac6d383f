import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import type { Backend } from '../../backends/backend.ts'
import type { Device } from '../../backends/device.ts'
import type { Graph, Port } from '../../backends/onnx/graph.ts'
import { type GraphSide, graphSideOf } from '../../backends/onnx/side.ts'
import { type OnnxFile, type OnnxModel, readOnnx } from '../../formats/onnx/read.ts'
import { writeOnnx } from '../../formats/onnx/write-model.ts'
import { STORAGE } from '../../formats/tensors/elements.ts'
import type { Side } from '../../kinds/kind.ts'
import type { BySide } from '../../tasks/task.ts'
import { type GraphPart, partsOf } from './parts.ts'
import { regroupQdq } from './qdq.ts'
import { exposing, type SharedValues } from './rewrites.ts'
import { Wiring } from './wiring.ts'

export interface PairedGraph {
  side: GraphSide
  file: OnnxFile
  wiring: Wiring
  inputs: Port[]
  outputs: Port[]
  /** Loads a graph on this side. It stays loaded until it is released, or the pair is closed. */
  load(model: OnnxModel): Promise<Graph>
}

export interface GraphPair extends BySide<PairedGraph> {
  shared: SharedValues
  parts: GraphPart[]
  /** See `regroupQdq`. */
  repeats: Map<string, string>
  /** The graphs have several nodes, and no name for a value between their inputs and outputs is in both. */
  strangers: boolean
  close(): Promise<void>
}

const isFloat = (type: string): boolean => /^float(16|32|64)$/.test(type)

/** Reads and matches the graphs of two backends, or gives `undefined` unless both run an ONNX file. */
export async function pairGraphs(
  backends: BySide<Backend>,
  signal: AbortSignal,
  devices: Partial<BySide<Device | null>> = {},
): Promise<GraphPair | undefined> {
  const sides = { reference: graphSideOf(backends.reference), candidate: graphSideOf(backends.candidate) }
  if (!sides.reference || !sides.candidate) return undefined
  const folder = await mkdtemp(join(tmpdir(), 'model-gates-graphs-'))
  const cleanups = new Set<() => Promise<void>>([() => rm(folder, { recursive: true, force: true })])
  const close = async (): Promise<void> => {
    for (const cleanup of [...cleanups].reverse()) await cleanup()
  }

  let written = 0
  async function load(role: Side, model: OnnxModel): Promise<Graph> {
    signal.throwIfAborted()
    const path = join(folder, `${role}-${++written}.onnx`)
    const { files } = await writeOnnx(path, model)
    const graph = await sides[role]!.load(path, devices[role] ?? null)
    // Windows keeps a file that is mapped. It goes with the folder.
    for (const file of files) await rm(file).catch(() => {})
    const release = async (): Promise<void> => {
      if (cleanups.delete(release)) await graph.release()
    }
    cleanups.add(release)
    return { ...graph, release }
  }

  async function read(role: Side): Promise<OnnxFile> {
    const whole = await sides[role]!.fetch(signal)
    cleanups.add(() => whole.release())
    return readOnnx(whole.path)
  }

  try {
    const files = { reference: await read('reference'), candidate: await read('candidate') }
    const theirs = new Wiring(files.reference.model)
    const { wiring: ours, repeats } = regroupQdq(new Wiring(files.candidate.model), (name) =>
      theirs.producers.has(name),
    )
    const ends = new Set(theirs.model.graph.output.map(({ name }) => name))
    const named = theirs.nodes
      .flatMap(({ output }) => output)
      .filter((name) => ours.producers.has(name))
      .filter((name) => ends.has(name) || (theirs.varying.has(name) && ours.varying.has(name)))

    // Only the runtime knows the type of every value.
    const describe = async (role: Side, wiring: Wiring): Promise<[PairedGraph, Map<string, string>]> => {
      const graph = await load(role, exposing(wiring, named))
      await graph.release()
      const { inputs, outputs } = graph
      const own = outputs.slice(0, wiring.model.graph.output.length)
      return [
        { side: sides[role]!, file: files[role], wiring, inputs, outputs: own, load: (model) => load(role, model) },
        new Map(outputs.map(({ name, type }) => [name, type])),
      ]
    }
    const [reference, theirTypes] = await describe('reference', theirs)
    const [candidate, ourTypes] = await describe('candidate', ours)
    const shared: SharedValues = new Map()
    for (const name of named) {
      const [a, b] = [theirTypes.get(name)!, ourTypes.get(name)!]
      if ((a === b && a in STORAGE && a !== 'bfloat16') || (isFloat(a) && isFloat(b)))
        shared.set(name, { reference: a, candidate: b })
    }

    const inner = [...theirs.varying].filter((name) => !theirs.inputs.has(name) && !ends.has(name))
    const strangers = shared.size === 0 || (inner.length > 0 && !inner.some((name) => shared.has(name)))
    const parts = await partsOf({ reference: theirs, candidate: ours }, shared)
    return { reference, candidate, shared, parts, repeats, strangers, close }
  } catch (error) {
    await close()
    throw error
  }
}

/** The version of the standard operators. */
export function opsetOf({ file }: PairedGraph): number {
  return Number(file.model.opsetImport.find(({ domain }) => !domain || domain === 'ai.onnx')?.version)
}
