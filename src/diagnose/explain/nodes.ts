// The search among the nodes of two ONNX graphs.
import { isDeepStrictEqual } from 'node:util'
import type { Backend } from '../../backends/backend.ts'
import type { Device } from '../../backends/device.ts'
import type { Graph } from '../../backends/onnx/graph.ts'
import { isPast } from '../../backends/onnx/past.ts'
import { throttledProgress } from '../../backends/progress.ts'
import { GateInputError, isGateInputError, messageOf } from '../../base/errors.ts'
import { formatCount } from '../../base/text.ts'
import type { Case } from '../../formats/manifest.ts'
import type { AgreementOptions } from '../../gates/agreement/options.ts'
import type { BySide } from '../../tasks/task.ts'
import { distanceOf, holds, type SetLimit } from '../figure.ts'
import { type GraphPair, opsetOf, type PairedGraph } from '../graph/pair.ts'
import type { GraphPart } from '../graph/parts.ts'
import { exposing } from '../graph/rewrites.ts'
import { remembering } from '../remember.ts'
import { failureOf, type GateTrial, runTrial, untimed } from '../trial.ts'
import { fitted, PartBench, type PartDrift } from './bench.ts'

export interface NodeSearch {
  pair: GraphPair
  options: AgreementOptions
  devices: BySide<Device | null>
  /** The gate's run on all the cases, and the cases on which nodes are tried. */
  base: GateTrial
  sample: Set<string>
  limit: SetLimit | undefined
  /** The most nodes that are tried alone. */
  budget: number
}

export interface PartFinding extends PartDrift {
  part: GraphPart
  /** The gate's run with only this part taken from the candidate. */
  alone?: { figure: number | undefined; share: number; loss: number; breaksLimit: boolean }
}

export interface NodeFindings {
  /** Along the graph. */
  parts: PartFinding[]
  /** The gate's figure on the sample: for the candidate, and for it with its tensors exposed. */
  figures: Record<'whole' | 'exposed', number | undefined>
  /** The share that remains with the reference's graph in the candidate's place. Absent when that could not be tried. */
  outside?: number | undefined
  /** Exposing the tensors took the failure away. The part is the one at whose output that happens. */
  vanishesAt?: GraphPart | undefined
  /** How many parts add an error, and were not tried alone for lack of budget. */
  untried: number
  inOnePass: boolean
  obstacle?: string | undefined
}

const LABEL = 'explain'
/** A relative error that float32 rounding alone can give. */
const ROUNDING_ONLY = 1e-5
/** With less than this share of the figure left, the failure has vanished. */
const VANISHED = 0.25

export async function searchNodes(search: NodeSearch): Promise<NodeFindings> {
  const { pair, options, devices, base, sample, limit, budget } = search
  const { reference, candidate } = pair
  const computeAlike =
    isDeepStrictEqual([reference.side.engine, devices.reference], [candidate.side.engine, devices.candidate]) &&
    opsetOf(reference) === opsetOf(candidate)
  const watched = pair.parts.filter(({ differs }) => differs || !computeAlike)

  const remembered = [remembering(options.reference)]
  const pick = (cases: Case[]): Case[] => cases.filter(({ id }) => sample.has(id))
  const shared = { ...untimed(options), batchSize: undefined, reference: remembered[0]! }
  // A stand-in's graphs are on their devices already.
  const trial = (ours: Backend, theirs: Backend = shared.reference): Promise<GateTrial> =>
    runTrial(
      LABEL,
      { ...shared, gpu: undefined, requireDevice: undefined, reference: theirs, candidate: ours },
      { pick },
    )
  const figureOf = ({ result }: GateTrial): number | undefined => limit && result.measured[limit.name]
  const shareOf = (one: GateTrial, all: GateTrial): number => {
    const [part, total] = [one, all].map((run) => (limit ? distanceOf(limit, figureOf(run)) : run.loss)) as [
      number,
      number,
    ]
    // A count can be 0 on a few cases that differ all the same.
    const share = total > 0 ? part / total : one.loss / all.loss
    return part === Infinity ? 1 : share || 0
  }

  try {
    const whole = await runTrial(LABEL, shared, { pick })
    const figures = { whole: figureOf(whole), exposed: figureOf(whole) }
    if (watched.length === 0) return { parts: [], figures, outside: 1, untried: 0, inOnePass: false }

    const bench = await PartBench.open(pair, watched)
    const edges = PartBench.edgesOf(watched)
    const exposed = await candidate.load(exposing(candidate.wiring, edges))

    // Both graphs get the same feeds. The candidate's come first, since its padding may be what brings a fault out.
    const decodes = 'pairs' in base.task! && candidate.inputs.some(isPast)
    const ways = [
      ...(decodes ? [{ ports: candidate, inOnePass: true }] : []),
      { ports: candidate, inOnePass: false },
      { ports: reference, inOnePass: false },
    ]
    let refusal = ''
    for (const { ports, inOnePass } of ways) {
      const around = (build: (isOpen: () => boolean) => Graph): Backend => afterOpening(ports, inOnePass, build)
      let drifts!: Map<GraphPart, PartDrift>
      const observed = await trial(
        around((isOpen) => ({ drifts } = bench.observing(exposed, ports, isOpen)).graph),
      ).catch((error: unknown) => {
        if (!isGateInputError(error)) throw error
        refusal = error.message
      })
      if (observed && !observed.task) refusal = failureOf(observed.result)
      if (!observed?.task) continue
      const survives = (one: GateTrial): boolean => shareOf(one, whole) >= VANISHED
      if (inOnePass && !survives(observed)) continue
      await exposed.release()

      const parts = watched.map((part): PartFinding => ({ part, ...drifts.get(part)! }))
      const suspects = suspectsAmong(parts, base).filter(({ part, added }) => !added.shapes && bench.canTry(part))
      const tried = bench.obstacle ? [] : suspects.slice(0, budget)
      const hybrid = await bench.hybrids(
        tried.map(({ part }) => part),
        ports,
      )
      const plain = remembering(around(() => hybrid(() => undefined)))
      remembered.push(plain)
      const outside = ports === candidate ? shareOf(await trial(plain), whole) : undefined

      const all = survives(observed) ? observed : whole
      const progress = throttledProgress(LABEL)
      for (const [at, finding] of tried.entries()) {
        progress(`node ${formatCount(at + 1)} of ${formatCount(tried.length)}`)
        const one = await trial(
          around((isOpen) => hybrid(() => (isOpen() ? finding.part : undefined))),
          plain,
        )
        const breaksLimit = limit ? !holds(limit, one.result) : one.loss === Infinity
        finding.alone = { figure: figureOf(one), share: shareOf(one, all), loss: one.loss, breaksLimit }
      }

      const vanished = !survives(observed) && ports === candidate && !base.result.pass
      const vanishesAt = !vanished
        ? undefined
        : await firstToHide(watched, async (some) => {
            const graph = await candidate.load(exposing(candidate.wiring, PartBench.edgesOf(some)))
            return trial(around(() => fitted(pair, ports, graph)))
              .then(survives)
              .finally(() => graph.release())
          })
      return {
        parts,
        figures: { ...figures, exposed: figureOf(observed) },
        outside,
        vanishesAt,
        untried: bench.obstacle ? 0 : suspects.length - tried.length,
        inOnePass,
        obstacle: bench.obstacle ? messageOf(bench.obstacle) : undefined,
      }
    }
    throw new GateInputError(`the two graphs do not run on the same inputs: ${refusal}`)
  } finally {
    for (const one of remembered) await one.close()
  }
}

/** A backend tries its graph on made-up inputs as it opens. `isOpen` tells the cases from those. */
function afterOpening({ side }: PairedGraph, inOnePass: boolean, build: (isOpen: () => boolean) => Graph): Backend {
  let isOpen = false
  const backend = side.around(
    build(() => isOpen),
    inOnePass,
  )
  return {
    ...backend,
    async open(context) {
      const abilities = await backend.open(context)
      isOpen = true
      return abilities
    },
  }
}

/** Those that add most first. Rounding is a suspect only in a red gate that has no other. */
function suspectsAmong(parts: PartFinding[], base: GateTrial): PartFinding[] {
  const over = (floor: number): PartFinding[] =>
    parts.filter(({ added }) => added.relative > floor).sort((a, b) => b.added.relative - a.added.relative || 0)
  const clear = over(ROUNDING_ONLY)
  return clear.length > 0 || base.result.pass ? clear : over(0)
}

/** The first part, along the graph, with whose tensors exposed the failure no longer `survives`. */
async function firstToHide(
  parts: GraphPart[],
  survives: (exposed: GraphPart[]) => Promise<boolean>,
): Promise<GraphPart> {
  let [low, high] = [0, parts.length - 1]
  while (low < high) {
    const middle = (low + high) >> 1
    if (await survives(parts.slice(0, middle + 1))) low = middle + 1
    else high = middle
  }
  return parts[low]!
}
