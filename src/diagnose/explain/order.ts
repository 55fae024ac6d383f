// One list from what each step found. What a run has confirmed takes its figures, and what a run has cleared goes last.
import { MATTERS, type NodeCauses, showShare } from './node-causes.ts'
import type { DisagreementCause } from './result.ts'

export interface StepCauses {
  diff: DisagreementCause[]
  /** What showed in the gate's own run: another input, an error, or batching. */
  seen: DisagreementCause[]
  settings: DisagreementCause[]
  /** Absent when the nodes were not searched. */
  graphs: NodeCauses | undefined
  isRed: boolean
  /** The check of batches is the only one that failed. */
  onlyBatches: boolean
}

const OF_THE_ENGINE = /^(sessionOptions|executionProvider)\b/
/** With this share of the figure left when both sides run one graph, something outside the graphs is a cause. */
const OUTSIDE = 0.1

export function orderCauses({ diff, seen, settings, graphs, isRed, onlyBatches }: StepCauses): DisagreementCause[] {
  const { causes: ofNodes = [], outside = 1 } = graphs ?? {}
  const partOf = ({ node }: DisagreementCause): string | undefined => node && graphs?.partOf.get(node)
  const isCleared = (one: DisagreementCause): boolean =>
    one.node === undefined ? outside < MATTERS : (graphs?.cleared.has(partOf(one)!) ?? false)

  const confirmed = diff
    .filter((one) => !isCleared(one))
    .map((one) => {
      const found = ofNodes.find(({ node }) => node !== undefined && node === partOf(one))
      return found
        ? { ...one, evidence: `${one.evidence}; ${found.evidence}`, node: found.node, share: found.share }
        : one
    })
  const inGraph = [...confirmed, ...ofNodes.filter(({ node }) => !node || !confirmed.some((one) => one.node === node))]
  const unshared = inGraph.filter(({ share }) => share === undefined)

  const batching = seen.filter(({ stage }) => stage === 'batching')
  const around = [
    ...unshared.filter(({ stage }) => stage === 'diff'),
    ...seen.filter((one) => !batching.includes(one)),
    ...settings.filter(({ where }) => !OF_THE_ENGINE.test(where) && outside >= OUTSIDE),
  ]
  if (around.length === 0 && isRed && !onlyBatches && graphs?.outside !== undefined && outside >= OUTSIDE) {
    const evidence = `with the reference's graph in the candidate's place, ${showShare(outside)} of the figure remains. Look at what comes before and after it: preprocessing, padding, pooling or labels`
    around.push({ where: 'outside the graph', evidence, stage: 'nodes' })
  }
  // A node that computes otherwise says more than the provider that computed it.
  const engine = settings.filter(({ where }) => OF_THE_ENGINE.test(where))
  const ordered = [
    ...around,
    ...unshared.filter(({ stage }) => stage !== 'diff'),
    ...inGraph.filter(({ share }) => share !== undefined).sort((a, b) => b.share! - a.share!),
    ...engine,
  ]
  return [
    ...(onlyBatches ? [...batching, ...ordered] : [...ordered, ...batching]),
    ...diff
      .filter(isCleared)
      .map((one) => ({ ...one, evidence: `${one.evidence}; it made little difference on the cases tried` })),
  ]
}
