import type { Checked, StoredFigure, StoredRow } from '../../base/row.ts'
import { figuresOf, storedFigure } from '../../kinds/row.ts'
import type { GateResult } from '../engine/result.ts'
import type { AgreementFigures } from './figures.ts'

type StoredAgreement = AgreementFigures & GateResult

export function agreementRow(result: StoredAgreement): StoredRow {
  const { reference, candidate, judged = [] } = result
  const isJudged = ({ name }: StoredFigure): boolean => judged.some((one) => one.name === name && !one.of)
  const figures = [...judged, ...fromLimits(result).filter((one) => !isJudged(one))]
  return { reference, candidate, checked: checkedIn(result), figures }
}

/** Every limit of the gate: also one that is lifted, that a broken candidate left unjudged, or of an earlier release. */
function fromLimits(result: StoredAgreement): StoredFigure[] {
  const { limits, choice, probability, verdict, latency, pass } = result
  const own = [choice, probability, verdict].flatMap((one) => (one && !one.judged ? figuresOf(one, limits) : []))
  const rest = Object.entries(limits)
    .filter(([name]) => /^(max|min)(?!Iou$)/.test(name))
    .map(([name, limit]) => storedFigure(name, result.measured?.[name], limit, pass))
  const timed = latency ? figuresOf(latency).map((one) => ({ ...one, name: 'maxLatencyRatio' })) : []
  // Both verdicts of a distribution hold every figure, and only the one that failed says which broke.
  const all = [...own.filter(({ broke }) => broke), ...own, ...rest, ...timed]
  const order = [...new Set([...rest, ...all].map(({ name }) => name))]
  return order.map((name) => all.find((one) => one.name === name)!).filter(({ name }) => name !== 'rtol')
}

const UNITS: Record<string, string> = {
  embed: 'vector',
  chat: 'conversation',
  rank: 'query',
  detect: 'image',
  transcribe: 'recording',
}

function checkedIn({ task = '', unit, checked, cases, verdict }: StoredAgreement): Checked[] {
  const counts = (verdict ?? {}) as Partial<Record<'positions' | 'tokens' | 'values' | 'words', number>>
  const search = verdict && 'search' in verdict && verdict.search
  if (search)
    return [
      { count: search.documents, unit: 'document' },
      { count: search.queries, unit: 'query' },
    ]
  if (unit === 'position') return [{ count: checked, unit }]
  const within = {
    position: counts.positions,
    token: counts.positions ? 0 : counts.tokens,
    value: counts.values,
    word: counts.words,
  }
  return [
    { count: cases.length, unit: UNITS[task] ?? unit },
    ...Object.entries(within).flatMap(([noun, count]) => (count ? { count, unit: noun } : [])),
  ]
}
