// What the search among the nodes found, in words.
import { sum } from '../../base/statistics.ts'
import { formatCount, formatNumber, listNames, plural, printable } from '../../base/text.ts'
import { showDims } from '../../kinds/tensor/operand.ts'
import { type SetLimit, showFigure } from '../figure.ts'
import type { GraphPair } from '../graph/pair.ts'
import { hasSubgraphs } from '../graph/wiring.ts'
import type { CausesFound } from './files.ts'
import type { NodeFindings, PartFinding } from './nodes.ts'
import type { DisagreementCause, NodeError } from './result.ts'

/** A node with less of the figure than this is not named, unless it breaks the limit by itself. */
export const MATTERS = 0.02

const descending = (a: number, b: number): number => (a === b ? 0 : b > a ? 1 : -1)
const showShare = (share: number): string => `${formatCount(Number((100 * share).toPrecision(2)))}%`

export function nodeCauses(found: NodeFindings, limit: SetLimit | undefined, cases: number): CausesFound {
  const show = (figure: number | undefined): string => showFigure(limit ?? { name: '', bound: 'max' }, figure)
  const tried = found.parts.filter(({ alone }) => alone && alone.loss > 0)
  tried.sort((a, b) => descending(a.alone!.share, b.alone!.share) || descending(a.alone!.loss, b.alone!.loss))
  const total = sum(tried.map(({ alone }) => alone!.loss))
  const matter = tried.filter(
    ({ alone }) => alone!.share >= MATTERS || alone!.breaksLimit || alone!.loss >= MATTERS * total,
  )

  const causeOf = ({ part }: PartFinding, evidence: string, share?: number): DisagreementCause => {
    const { reference, candidate } = part.nodes
    const ops = (nodes: typeof reference): string[] =>
      [...new Set(nodes.map(({ opType }) => opType!))].filter((op) => op !== 'Constant')
    const others = ops(candidate).filter((op) => !ops(reference).includes(op))
    const facts = [
      evidence,
      others.length > 0 &&
        `In the candidate it is ${listNames(
          others
            .filter((op) => op.includes(part.op))
            .concat(others)
            .slice(0, 1),
        )}`,
      ops(reference).length > 1 &&
        `It stands for ${plural(reference.length, 'node')} up to ${printable(part.outputs[0]!, 100)}, since the graphs name no value between them alike`,
      reference.some(hasSubgraphs) && 'The nodes inside its subgraphs were not told apart',
    ]
    return {
      where: `${part.name} (${part.op})`,
      evidence: facts.filter(Boolean).join('. '),
      stage: 'nodes',
      node: part.name,
      share,
    }
  }
  const adds = ({ added: { relative } }: PartFinding): string =>
    `fed the reference's values, it ${Number.isFinite(relative) ? `adds a relative error of ${formatNumber(relative)}` : 'gives NaN or infinity'}`

  const reshaped = found.parts.find(({ added, reached }) => (found.obstacle ? reached : added).shapes)
  const shapes = reshaped && (reshaped.added.shapes ?? reshaped.reached.shapes)!
  const hidden = found.parts.find(({ part }) => part === found.vanishesAt)
  const causes = [
    hidden &&
      causeOf(
        hidden,
        `the failure vanishes once its tensors are exposed (${show(found.figures.whole)} becomes ${show(found.figures.exposed)}), so it comes from how the runtime fuses this node with its neighbours. Try a lower graphOptimizationLevel`,
      ),
    shapes && causeOf(reshaped, `its output is ${showDims(shapes[1])}, and the reference's ${showDims(shapes[0])}`),
    isEven(tried) && {
      where: 'the whole graph',
      evidence: `the error is spread evenly over ${plural(tried.length, 'node')}: the worst adds ${showShare(Math.max(...tried.map(({ alone }) => alone!.loss)) / total)} of it. Sparing a few will not help, and a finer type or wider limits will`,
      stage: 'nodes' as const,
    },
    ...(hidden ? matter.filter(({ alone }) => alone!.share >= MATTERS) : matter).map((one) =>
      causeOf(
        one,
        `alone it gives ${show(one.alone!.figure)}, ${showShare(one.alone!.share)} of the candidate's; ${adds(one)}`,
        one.alone!.share,
      ),
    ),
  ]

  const { whole, exposed } = found.figures
  const notes = [
    tried.length > 0 &&
      `each node was tried alone on ${plural(cases, 'case')}, where the candidate has ${show(whole)}, and ${show(exposed)} with its tensors exposed. Errors can cancel or compound, so shares need not add up to 100%`,
    found.inOnePass && 'the nodes were tried on each text in one pass, in which the failure shows too',
    found.untried > 0 && `${plural(found.untried, 'node')} with smaller errors went untried. Raise budget to try them`,
    found.obstacle &&
      `the candidate's nodes do not run on the reference's values, so equal names may mean other things: ${printable(found.obstacle, 200)}`,
  ]
  return { causes: causes.flatMap((one) => one || []), notes: notes.flatMap((one) => one || []) }
}

/** The worst node has under a tenth of the error, or at most half as much again as the mean. */
function isEven(tried: PartFinding[]): boolean {
  const losses = tried.map(({ alone }) => alone!.loss)
  const top = Math.max(...losses) / sum(losses)
  return tried.length >= 4 && (top < 0.1 || top * tried.length <= 1.5)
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
