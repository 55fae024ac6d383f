// What the search among the nodes found, in words.
import { sum } from '../../base/statistics.ts'
import { formatCount, formatNumber, listNames, plural, printable } from '../../base/text.ts'
import type { NodeProto } from '../../formats/onnx/schema.ts'
import { showDims } from '../../kinds/tensor/operand.ts'
import { type SetLimit, showFigure } from '../figure.ts'
import type { GraphPair } from '../graph/pair.ts'
import { DOES_THE_WORK, type GraphPart } from '../graph/parts.ts'
import type { SharedValues } from '../graph/rewrites.ts'
import { hasSubgraphs, withInner } from '../graph/wiring.ts'
import { type NodeFindings, type PartFinding, ROUNDING_ONLY } from './nodes.ts'
import type { DisagreementCause, NodeError } from './result.ts'

/** A node with less of the figure than this is not named, unless it breaks the limit by itself. */
export const MATTERS = 0.02
const UNSHARED_SHOWN = 5

export interface NodeCauses {
  causes: DisagreementCause[]
  /** The name of the part to which each node of either graph belongs. */
  partOf: Map<string, string>
  /** The parts that were seen to change next to nothing. */
  cleared: Set<string>
  /** See `NodeFindings`. */
  outside: number | undefined
}

const descending = (a: number, b: number): number => (a === b ? 0 : b > a ? 1 : -1)
export const showShare = (share: number): string => `${formatCount(Number((100 * share).toPrecision(2)))}%`

/** `tried` is the sample in words, such as "16 cases". */
export function nodeCauses(
  found: NodeFindings,
  { parts, shared }: GraphPair,
  { limit, isRed, tried: sample }: { limit: SetLimit | undefined; isRed: boolean; tried: string },
): NodeCauses & { notes: string[] } {
  const show = (figure: number | undefined): string => showFigure(limit ?? { name: '' }, figure)
  const tried = found.parts.filter(({ alone }) => alone && alone.loss > 0)
  tried.sort((a, b) => descending(a.alone!.share, b.alone!.share) || descending(a.alone!.loss, b.alone!.loss))
  const total = sum(tried.map(({ alone }) => alone!.loss))
  const hidden = found.parts.find(({ part }) => part === found.vanishesAt)
  // Where the failure is elsewhere, to lead the nodes is not to matter.
  const isInNodes = !hidden && (found.outside ?? 0) < 0.5
  const matter = tried.filter(
    ({ alone }) => alone!.share >= MATTERS || alone!.breaksLimit || (isInNodes && alone!.loss >= MATTERS * total),
  )

  const causeOf = ({ part }: PartFinding, evidence: string, share?: number): DisagreementCause => ({
    where: `${part.name} (${part.op})`,
    evidence: [evidence, ...factsOf(part, shared)].join('. '),
    stage: 'nodes',
    node: part.name,
    share,
  })
  const whole = (evidence: string): DisagreementCause => ({ where: 'the whole graph', evidence, stage: 'nodes' })
  const adds = ({ added: { relative } }: PartFinding): string =>
    `fed the reference's values, it ${Number.isFinite(relative) ? `adds a relative error of ${formatNumber(relative)}` : 'gives NaN or infinity'}`

  // They are to blame only if the others do not account for the figure.
  const overflowing = found.parts.filter(({ breaksAlone }) => breaksAlone)
  const areLatent = sum(tried.map(({ alone }) => alone!.share)) >= 0.5

  const { figures } = found
  const reshaped = found.parts.find(({ added, reached }) => (found.obstacle ? reached : added).shapes)
  const shapes = reshaped && (reshaped.added.shapes ?? reshaped.reached.shapes)!
  const causes = [
    hidden &&
      causeOf(
        hidden,
        `the failure vanishes once its tensors are exposed (${show(figures.whole)} becomes ${show(figures.exposed)}), so it comes from how the runtime fuses this node with its neighbours. Try a lower graphOptimizationLevel`,
      ),
    shapes && causeOf(reshaped, `its output is ${showDims(shapes[1])}, and the reference's ${showDims(shapes[0])}`),
    isInNodes &&
      isEven(tried) &&
      whole(
        `the error is spread evenly over ${plural(tried.length, 'node')}, so sparing a few will not help. A finer type or wider limits will`,
      ),
    ...(areLatent ? [] : overflowing).map((one) => causeOf(one, adds(one))),
    ...matter.map((one) =>
      causeOf(
        one,
        `alone it gives ${show(one.alone!.figure)}, ${showShare(one.alone!.share)} of the candidate's; ${adds(one)}`,
        one.alone!.share,
      ),
    ),
  ].flatMap((one) => one || [])

  // The outputs may move in steps that no node takes alone, or the nodes could not be tried alone.
  if (causes.length === 0 && isRed && isInNodes) {
    const first = found.parts.find(({ reached }) => reached.relative > ROUNDING_ONLY)
    const worst = found.parts.filter(({ added }) => added.relative > ROUNDING_ONLY)
    worst.sort((a, b) => descending(a.added.relative, b.added.relative))
    if (worst.length > 0) {
      causes.push(whole('no node was seen to change the outputs alone. These add the most error'))
      causes.push(...worst.slice(0, UNSHARED_SHOWN).map((one) => causeOf(one, adds(one))))
    } else if (first) {
      causes.push(
        causeOf(first, `it is the first whose output differs, by ${formatNumber(first.reached.relative)} of its size`),
      )
    }
  }

  const named = (some: PartFinding[]): string =>
    listNames(
      some.map(({ part }) => part.name),
      3,
    )
  const fused = found.parts.filter(({ unexposed }) => unexposed === 'fused')
  const [retried, unsure] = [
    matter.filter(({ unexposed }) => unexposed),
    matter.filter(({ unexposed, alone }) => !unexposed && alone!.share >= MATTERS),
  ]
  const notes = [
    fused.length > 0 &&
      `${named(fused)} did far more harm with its tensors exposed than without, so this runtime probably fuses it away. Another runtime, or a lower graphOptimizationLevel, may compute it as it is written`,
    found.grows &&
      [
        `exposing the tensors makes the error grow (${show(figures.whole)} becomes ${show(figures.exposed)})`,
        retried.length > 0 && `The share of ${named(retried)} is from a run with nothing exposed`,
        unsure.length > 0 && `The share of ${named(unsure)} cannot be trusted`,
      ]
        .filter(Boolean)
        .join('. '),
    tried.length > 0 &&
      `each node was tried alone on ${sample}, where the candidate has ${show(figures.whole)}, and ${show(figures.exposed)} with its tensors exposed. Errors can cancel or compound, so shares need not add up to 100%`,
    areLatent &&
      overflowing.length > 0 &&
      `${named(overflowing)} would break the outputs alone, and the whole candidate's are sound. A CPU keeps float32 between float16 nodes, so gate it on the device that will run it`,
    found.inOnePass && 'the nodes were tried on each text in one pass, in which the failure shows too',
    found.untried > 0 && `${plural(found.untried, 'node')} with smaller errors went untried. Raise budget to try them`,
    found.obstacle &&
      `the candidate's nodes do not run on the reference's values, so equal names may mean other things: ${printable(found.obstacle, 200)}`,
  ]
  const isClear = ({ part, alone, added }: PartFinding): boolean =>
    !found.obstacle &&
    (alone !== undefined || added.relative <= ROUNDING_ONLY) &&
    !causes.some(({ node }) => node === part.name)
  const namesIn = ({ name, nodes }: GraphPart): [string, string][] =>
    [...nodes.candidate, ...nodes.reference].flatMap(withInner).map((node) => [node.name || node.output[0]!, name])
  return {
    causes,
    notes: notes.flatMap((one) => one || []),
    // A node that only makes a weight can be in several parts. The likeliest then stands for it.
    partOf: new Map([...parts, ...tried.map(({ part }) => part).reverse()].flatMap(namesIn)),
    cleared: new Set(found.parts.filter(isClear).map(({ part }) => part.name)),
    outside: found.outside,
  }
}

/** What the candidate has in a part's place, and what the part hides. */
function factsOf({ nodes: { reference, candidate }, op, outputs }: GraphPart, shared: SharedValues): string[] {
  const opsOf = (nodes: NodeProto[]): string[] =>
    [...new Set(nodes.map(({ opType }) => opType!))].filter((one) => one !== 'Constant' && one !== 'Cast')
  const others = opsOf(candidate).filter((one) => !opsOf(reference).includes(one))
  const types = shared.get(outputs[0]!)!
  const other =
    others.find((one) => one.includes(op) || DOES_THE_WORK.test(one)) ??
    (others.some((one) => one.endsWith('uantizeLinear')) ? 'quantized' : others[0]) ??
    (types.candidate !== types.reference && `in ${types.candidate}`)
  return [
    other && `In the candidate it is ${printable(other)}`,
    opsOf(reference).length > 1 &&
      `It stands for ${plural(reference.length, 'node')} up to ${printable(outputs[0]!, 100)}, since the graphs name no value between them alike`,
    reference.some(hasSubgraphs) && 'The nodes inside its subgraphs were not told apart',
  ].flatMap((one) => one || [])
}

/** The worst node has under a tenth of the sum, or at most half as much again as the mean, in error and in share. */
function isEven(tried: PartFinding[]): boolean {
  return (['loss', 'share'] as const).every((name) => {
    const sizes = tried.map(({ alone }) => alone![name])
    const top = Math.max(...sizes) / sum(sizes)
    return tried.length >= 4 && (top < 0.1 || top * tried.length <= 1.5)
  })
}

export function nodeErrors({ parts }: NodeFindings, { reference }: GraphPair): NodeError[] {
  const positions = new Map(reference.wiring.nodes.map((node, at) => [node, at]))
  const finite = (value: number): number | null => (Number.isFinite(value) ? value : null)
  return parts.map(({ part, added, reached, alone }) => ({
    name: part.name,
    op: part.op,
    position: positions.get(part.nodes.reference.at(-1)!)!,
    added: finite(added.relative),
    reached: finite(reached.relative),
    share: alone?.share,
  }))
}
