// One list from what each step found. What a run has confirmed takes its figures, and what a run has cleared goes last.
import { listNames } from '../../base/text.ts'
import type { ModelDifference } from '../../formats/diff/difference.ts'
import { type RunFacts, whyIdle } from '../../gates/agreement/idle-settings.ts'
import { diffCause } from './files.ts'
import type { MixFindings } from './mixes.ts'
import { MATTERS, type NodeCauses, showShare } from './node-causes.ts'
import type { DisagreementCause } from './result.ts'

export interface StepCauses {
  differences: ModelDifference[]
  run: RunFacts
  /** Absent when no difference was tried in a mix of the files. */
  mixes: MixFindings | undefined
  /** What showed in the gate's own run: another input, an error, or batching. */
  seen: DisagreementCause[]
  settings: DisagreementCause[]
  /** Absent when the nodes were not searched. */
  graphs: NodeCauses | undefined
  isRed: boolean
  /** The check of batches is the only one that failed. */
  onlyBatches: boolean
}

const OF_THE_ENGINE = /^(sessionOptions|executionProvider|browser)\b/
/** With this share of the figure left when both sides run one graph, something outside the graphs is a cause. */
const OUTSIDE = 0.1

const adding = (one: DisagreementCause, more: string): DisagreementCause => ({
  ...one,
  evidence: `${one.evidence}; ${more}`,
})
const byShare = (a: DisagreementCause, b: DisagreementCause): number => b.share! - a.share!

export function orderCauses(steps: StepCauses): { causes: DisagreementCause[]; notes: string[] } {
  const { differences, run, mixes, graphs, isRed } = steps
  const [diff, idle, harmless, shown]: [
    DisagreementCause[],
    DisagreementCause[],
    DisagreementCause[],
    DisagreementCause[],
  ] = [[], [], [], []]
  for (const one of differences) {
    const [cause, tried] = [diffCause(one), mixes?.tried.get(one)]
    const why = isRed && (graphs?.outside ?? 1) >= MATTERS && whyIdle(one, run)
    if (tried) (tried.isCleared ? harmless : shown).push({ ...adding(cause, tried.evidence), share: tried.share })
    else if (why) idle.push(adding(cause, why))
    else diff.push(cause)
  }
  const { likely, cleared } = orderByRuns(diff, steps)
  const { rest } = mixes ?? {}
  const causes = [...shown.sort(byShare), ...likely, ...(rest ? [rest] : []), ...idle, ...harmless, ...cleared]
  if (!isRed) {
    // No case shows them, which makes them the one thing that a green gate cannot tell.
    const inFiles = causes.filter(({ stage }) => stage === 'diff')
    const note = `the files differ beyond quantization, which other inputs may show: ${namesOf(inFiles)}`
    return { causes: [...new Set([...inFiles, ...causes])], notes: inFiles.length > 0 ? [note] : [] }
  }
  const untested = [...likely, ...idle].filter(
    ({ stage, share }) => share === undefined && ['diff', 'settings'].includes(stage),
  )
  return { causes, notes: untested.length > 0 ? [`these differ, and were not tried alone: ${namesOf(untested)}`] : [] }
}

const namesOf = (causes: DisagreementCause[]): string =>
  listNames(
    causes.map(({ where }) => where),
    3,
  )

function orderByRuns(
  diff: DisagreementCause[],
  { seen, settings, graphs, isRed, onlyBatches }: StepCauses,
): Record<'likely' | 'cleared', DisagreementCause[]> {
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
    ...inGraph.filter(({ share }) => share !== undefined).sort(byShare),
    ...engine,
  ]
  return {
    likely: onlyBatches ? [...batching, ...ordered] : [...ordered, ...batching],
    cleared: diff.filter(isCleared).map((one) => adding(one, 'it made little difference on the cases tried')),
  }
}
