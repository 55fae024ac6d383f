import type { Outcome } from '../engine/result.ts'
import {
  checkAgreement,
  checkAlone,
  checkDuplicate,
  checkInterleave,
  checkRename,
  checkReorder,
  checkRepeat,
  checkSecondDocument,
} from './answer-checks.ts'
import { judgeExpected } from './expected.ts'
import { checkConversation, checkDecode, checkSecondReplies } from './reply-checks.ts'
import type { ScenarioRun } from './scenario-run.ts'
import { type CheckedScenario, hasOptions } from './scenario.ts'
import { checkBatching, checkLength, checkReuse, checkSplit } from './token-checks.ts'

export const CHECK_KINDS = [
  'split',
  'agreement',
  'reuse',
  'alone',
  'repeat',
  'duplicate',
  'reorder',
  'rename',
  'interleave',
  'second-document',
  'decode',
  'conversation',
] as const
export type CheckKind = (typeof CHECK_KINDS)[number]

/** The others ask again and again, which takes too long on a long document. */
const FOR_LONG_DOCUMENTS: readonly CheckKind[] = ['agreement', 'reuse', 'decode']

export interface ScenarioCheck {
  name: string
  kind?: CheckKind
  run(run: ScenarioRun, branchBatchSize: number | undefined): Promise<Outcome>
  /** It counts tokens, and says nothing of the answers. */
  preparatory?: boolean
  needsTwoQuestions?: boolean
  /** It is the one that `branchBatchSize` applies to. */
  sizesBatches?: boolean
}

const CHECKS: Record<CheckKind, ScenarioCheck[]> = {
  split: [{ name: 'no token spans the split', run: checkSplit, preparatory: true }],
  agreement: [{ name: 'shared and sequential answers agree', run: checkAgreement }],
  reuse: [
    { name: 'the document is evaluated at most once', run: checkReuse, preparatory: true, needsTwoQuestions: true },
    {
      name: 'the branches are batched',
      run: checkBatching,
      preparatory: true,
      needsTwoQuestions: true,
      sizesBatches: true,
    },
  ],
  alone: [{ name: 'a question alone equals the same in a batch', run: checkAlone, needsTwoQuestions: true }],
  repeat: [{ name: 'the same prompt twice gives the same answer', run: checkRepeat }],
  duplicate: [{ name: 'a duplicated question keeps its answer', run: checkDuplicate }],
  reorder: [{ name: 'reordered questions keep their answers', run: checkReorder, needsTwoQuestions: true }],
  rename: [{ name: 'a renamed question keeps its answer', run: checkRename }],
  interleave: [{ name: 'A, then B, then A gives the same A', run: checkInterleave, needsTwoQuestions: true }],
  'second-document': [{ name: 'a second document gets its own answers', run: checkSecondDocument }],
  decode: [{ name: 'a warm cache writes what a cold one does', run: checkDecode }],
  conversation: [{ name: 'a growing conversation keeps its replies', run: checkConversation }],
}

const SECOND_REPLIES: ScenarioCheck = { name: 'a second document gets its own replies', run: checkSecondReplies }

const LENGTH: ScenarioCheck = { name: 'the document has its full token count', run: checkLength, preparatory: true }

const EXPECTED: ScenarioCheck = {
  name: 'the answers are as expected',
  async run(run) {
    const { shared, sequential } = await run.bothWays()
    return judgeExpected(run.scenario.expected!, shared.answers, sequential.answers)
  },
}

function checksOf(kind: CheckKind, scenario: CheckedScenario): ScenarioCheck[] {
  if (kind === 'conversation') return scenario.conversation ? CHECKS[kind] : []
  if (hasOptions(scenario)) return CHECKS[kind]
  if (kind === 'second-document') return [SECOND_REPLIES]
  return kind === 'decode' && scenario.texts ? CHECKS[kind] : []
}

export function checksFor(scenario: CheckedScenario, wanted: readonly CheckKind[]): ScenarioCheck[] {
  const { length, expected } = scenario
  const kinds = (length ? FOR_LONG_DOCUMENTS : CHECK_KINDS).filter((kind) => wanted.includes(kind))
  return [
    ...(length ? [LENGTH] : []),
    ...kinds.flatMap((kind) => checksOf(kind, scenario).map((check) => ({ ...check, kind }))),
    ...(expected ? [EXPECTED] : []),
  ]
}
