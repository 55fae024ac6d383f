// The search among the nodes of two ONNX graphs.
import { isDeepStrictEqual } from 'node:util'
import type { Backend } from '../../backends/backend.ts'
import type { Device } from '../../backends/device.ts'
import type { Graph } from '../../backends/onnx/graph.ts'
import { isPast } from '../../backends/onnx/past.ts'
import { GateInputError, isGateInputError, messageOf } from '../../base/errors.ts'
import type { Case } from '../../formats/manifest.ts'
import type { AgreementOptions } from '../../gates/agreement/options.ts'
import type { BySide } from '../../tasks/task.ts'
import { distanceOf, holds, type SetLimit } from '../figure.ts'
import { type GraphPair, opsetOf, type PairedGraph } from '../graph/pair.ts'
import type { GraphPart } from '../graph/parts.ts'
import { exposing } from '../graph/rewrites.ts'
import { splice } from '../graph/splice.ts'
import { progressBar } from '../progress-bar.ts'
import { remembering } from '../remember.ts'
import { failureOf, type GateTrial, runTrial, untimed } from '../trial.ts'
import { fitted, type HybridGraph, PartBench, type PartDrift } from './bench.ts'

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
  /** In place of `alone`: that run's outputs cannot be compared, though the whole candidate's can. */
  breaksAlone?: true
  /** `alone` is from a graph with nothing exposed. With `fused`, the part did far more harm while it was. */
  unexposed?: 'same' | 'fused'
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
  /** Exposing the tensors made the error larger. */
  grows?: boolean
  /** How many parts add an error, and were not tried alone for lack of budget. */
  untried: number
  inOnePass: boolean
  obstacle?: string | undefined
}

const LABEL = 'explain'
/** A relative error that float32 rounding alone can give. */
export const ROUNDING_ONLY = 1e-5
/** With less than this share of the figure left, the failure has vanished. */
const VANISHED = 0.25
/** With so many times the error, exposing the tensors has added to it. */
const GROWN = 1.5
/** The most parts that are tried again with nothing exposed. Each takes a graph of its own. */
const MOST_RETRIED = 6
/** With more parts than this to try, the graph is split before each run of so many. */
const STAGE_PARTS = 8

/** How the graphs are fed: as which side feeds its own, and whether a decoder reads a text at once. */
interface Feeding {
  ports: PairedGraph
  inOnePass: boolean
}

export async function searchNodes(search: NodeSearch): Promise<NodeFindings> {
  const searcher = new NodeSearcher(search)
  try {
    return await searcher.run()
  } finally {
    await searcher.close()
  }
}

class NodeSearcher {
  readonly #search: NodeSearch
  readonly #remembered: ReturnType<typeof remembering>[] = []
  readonly #reference: Backend
  /** The parts that can differ. */
  readonly #watched: GraphPart[]
  readonly #computeAlike: boolean

  constructor(search: NodeSearch) {
    const { pair, devices, options } = search
    const { reference, candidate } = pair
    const computeAlike =
      isDeepStrictEqual([reference.side.engine, devices.reference], [candidate.side.engine, devices.candidate]) &&
      opsetOf(reference) === opsetOf(candidate)
    this.#search = search
    this.#computeAlike = computeAlike
    this.#watched = pair.parts.filter(({ differs }) => differs || !computeAlike)
    this.#reference = this.#remember(options.reference)
  }

  async run(): Promise<NodeFindings> {
    const { pair, options, base, budget } = this.#search
    const whole = await this.#trial({ ...options, reference: this.#reference })
    const figures = { whole: this.#figureOf(whole), exposed: this.#figureOf(whole) }
    if (this.#watched.length === 0) return { parts: [], figures, outside: 1, untried: 0, inOnePass: false }

    const bench = await PartBench.open(pair, this.#watched)
    const { feeding, observed, parts } = await this.#observe(bench, whole)
    const isOwnFeeding = feeding.ports === pair.candidate
    const survives = this.#shareOf(observed, whole) >= VANISHED
    const suspects = bench.obstacle
      ? []
      : suspectsAmong(parts, base).filter(({ part, added }) => !added.shapes && bench.canTry(part))
    const tried = new Set(suspects.slice(0, budget))
    const inOrder = parts.filter((one) => tried.has(one))
    const isSound = survives && observed.loss < Infinity
    const grows =
      observed.loss < Infinity &&
      observed.loss > whole.loss &&
      (observed.loss > GROWN * whole.loss || this.#shareOf(observed, whole) > GROWN) &&
      inOrder.some(({ added }) => added.relative > ROUNDING_ONLY)
    const all = isSound && !grows ? observed : whole
    const plain = await this.#tryAlone(bench, feeding, inOrder, all)
    if (this.#computeAlike) await this.#retryUnexposed(doubtful(inOrder, grows), feeding, plain, all)
    return {
      parts,
      figures: { ...figures, exposed: this.#figureOf(observed) },
      outside: isOwnFeeding ? this.#shareOf(await this.#standingIn(plain), whole) : undefined,
      vanishesAt: !survives && isOwnFeeding && !base.result.pass ? await this.#firstToHide(feeding, whole) : undefined,
      grows,
      untried: suspects.length - tried.size,
      inOnePass: feeding.inOnePass,
      obstacle: bench.obstacle ? messageOf(bench.obstacle) : undefined,
    }
  }

  async close(): Promise<void> {
    for (const one of this.#remembered) await one.close()
  }

  /** Runs the gate on the candidate with its tensors exposed, and measures each part on the way. */
  async #observe(
    bench: PartBench,
    whole: GateTrial,
  ): Promise<{ feeding: Feeding; observed: GateTrial; parts: PartFinding[] }> {
    const { pair, base } = this.#search
    const { reference, candidate } = pair
    const exposed = await candidate.load(exposing(candidate.wiring, PartBench.edgesOf(this.#watched)))
    // Both graphs get the same feeds. The candidate's come first, since its padding may be what brings a fault out.
    const decodes = 'pairs' in base.task! && candidate.inputs.some(isPast)
    const feedings = [
      ...(decodes ? [{ ports: candidate, inOnePass: true }] : []),
      { ports: candidate, inOnePass: false },
      { ports: reference, inOnePass: false },
    ]
    let refusal = ''
    for (const feeding of feedings) {
      let drifts!: Map<GraphPart, PartDrift>
      bench.obstacle = undefined
      const observed = await this.#standingIn(
        afterOpening(feeding, (isOpen) => ({ drifts } = bench.observing(exposed, feeding.ports, isOpen)).graph),
      ).catch((error: unknown) => {
        if (!isGateInputError(error)) throw error
        refusal = error.message
      })
      if (observed && !observed.task) refusal = failureOf(observed.result)
      if (!observed?.task || (feeding.inOnePass && this.#shareOf(observed, whole) < VANISHED)) continue
      await exposed.release()
      return { feeding, observed, parts: this.#watched.map((part) => ({ part, ...drifts.get(part)! })) }
    }
    throw new GateInputError(`the two graphs do not run on the same inputs: ${refusal}`)
  }

  /** Sets each finding's `alone`. It gives the reference's graph as the parts were held to it: with none of them taken. */
  async #tryAlone(bench: PartBench, feeding: Feeding, findings: PartFinding[], all: GateTrial): Promise<Backend> {
    const open = (some: PartFinding[], split: boolean): Promise<HybridGraph> =>
      bench.hybrid(
        some.map(({ part }) => part),
        feeding.ports,
        split,
      )
    // A graph that is split rounds a little otherwise.
    const isSplit = findings.length > STAGE_PARTS && findings.every(({ added }) => added.relative > 10 * ROUNDING_ONLY)
    const whole = await open(isSplit ? findings.slice(0, STAGE_PARTS) : findings, false)
    const plain = this.#remember(afterOpening(feeding, () => whole.taking(() => undefined)))

    const bar = progressBar(LABEL, findings.length, 'nodes')
    let hybrid = whole
    try {
      for (const [at, finding] of findings.entries()) {
        bar.show(at)
        if (isSplit && at > 0 && at % STAGE_PARTS === 0) {
          if (hybrid !== whole) await hybrid.release()
          hybrid = await open(findings.slice(at, at + STAGE_PARTS), true)
        }
        const taking = afterOpening(feeding, (isOpen) => hybrid.taking(() => (isOpen() ? finding.part : undefined)))
        const one = await this.#standingIn(taking, plain)
        if (one.loss === Infinity && all.loss < Infinity) finding.breaksAlone = true
        else finding.alone = this.#aloneOf(one, all)
      }
    } finally {
      bar.clear()
    }
    return plain
  }

  /** The runtime fuses no node whose tensors are exposed. So each is tried in the candidate, with all the others restored. */
  async #retryUnexposed(findings: PartFinding[], feeding: Feeding, plain: Backend, all: GateTrial): Promise<void> {
    const { pair, options } = this.#search
    for (const finding of findings) {
      const others = this.#watched.filter((part) => part !== finding.part)
      const graph = await pair.candidate.load(splice(pair, others)).catch(() => options.signal?.throwIfAborted())
      if (!graph) continue
      const one = await this.#standingIn(
        afterOpening(feeding, () => fitted(pair, feeding.ports, graph)),
        plain,
      )
      await graph.release()
      if (!one.task) continue
      finding.unexposed = one.loss < VANISHED * finding.alone!.loss ? 'fused' : 'same'
      finding.alone = this.#aloneOf(one, all)
    }
  }

  #aloneOf(one: GateTrial, all: GateTrial): NonNullable<PartFinding['alone']> {
    const { limit } = this.#search
    const breaksLimit = limit ? !holds(limit, one.result) : one.loss === Infinity
    return { figure: this.#figureOf(one), share: this.#shareOf(one, all), loss: one.loss, breaksLimit }
  }

  /** The first part, along the graph, with whose tensors exposed the failure is gone. */
  async #firstToHide(feeding: Feeding, whole: GateTrial): Promise<GraphPart> {
    const { pair } = this.#search
    let [low, high] = [0, this.#watched.length - 1]
    while (low < high) {
      const middle = (low + high) >> 1
      const edges = PartBench.edgesOf(this.#watched.slice(0, middle + 1))
      const graph = await pair.candidate.load(exposing(pair.candidate.wiring, edges))
      const trial = await this.#standingIn(afterOpening(feeding, () => fitted(pair, feeding.ports, graph)))
      await graph.release()
      if (this.#shareOf(trial, whole) >= VANISHED) low = middle + 1
      else high = middle
    }
    return this.#watched[low]!
  }

  #remember(backend: Backend): Backend {
    this.#remembered.push(remembering(backend))
    return this.#remembered.at(-1)!
  }

  #trial(options: AgreementOptions): Promise<GateTrial> {
    const pick = (cases: Case[]): Case[] => cases.filter(({ id }) => this.#search.sample.has(id))
    return runTrial(LABEL, { ...untimed(options), batchSize: undefined }, { pick })
  }

  /** A stand-in's graphs are on their devices already. */
  #standingIn(candidate: Backend, reference = this.#reference): Promise<GateTrial> {
    return this.#trial({ ...this.#search.options, gpu: undefined, requireDevice: undefined, reference, candidate })
  }

  #figureOf({ result }: GateTrial): number | undefined {
    return this.#search.limit && result.measured[this.#search.limit.name]
  }

  #shareOf(one: GateTrial, all: GateTrial): number {
    const { limit } = this.#search
    const sizeOf = (run: GateTrial): number => (limit ? distanceOf(limit, this.#figureOf(run)) : run.loss)
    const [part, total] = [sizeOf(one), sizeOf(all)]
    // A count can be 0 on a few cases that differ all the same.
    const share = total > 0 ? part / total : one.loss / all.loss
    return part === Infinity ? 1 : Number.isFinite(share) ? share : 0
  }
}

/** A backend tries its graph on made-up inputs as it opens. `isOpen` tells the cases from those. */
function afterOpening({ ports: { side }, inOnePass }: Feeding, build: (isOpen: () => boolean) => Graph): Backend {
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

/** Those whose shares may come from exposing them. A figure that is at its worst cannot grow, so rivals count too. */
function doubtful(findings: PartFinding[], grows: boolean): PartFinding[] {
  const leading = findings
    .filter(({ alone }) => alone && (alone.share >= (grows ? VANISHED : 0.5) || (grows && alone.breaksLimit)))
    .sort((a, b) => b.alone!.loss - a.alone!.loss || 0)
  const areRivals = leading.length > 1 && leading.some(({ alone }) => alone!.share >= 0.9)
  return grows || areRivals ? leading.slice(0, MOST_RETRIED) : []
}

/** Those that add most first. Rounding is a suspect only in a red gate that has no other. */
function suspectsAmong(parts: PartFinding[], base: GateTrial): PartFinding[] {
  const over = (floor: number): PartFinding[] =>
    parts.filter(({ added }) => added.relative > floor).sort((a, b) => b.added.relative - a.added.relative || 0)
  const clear = over(ROUNDING_ONLY)
  return clear.length > 0 || base.result.pass ? clear : over(0)
}
