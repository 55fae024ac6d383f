import { formatCount, plural, printable, roundDown, roundUp, table } from '../../base/text.ts'
import { textAround, tokensAround } from './excerpt.ts'
import { isEmpty, type ReadGeneration } from './generation.ts'
import type { Drift, Split } from './split.ts'

export interface ComparedCase {
  id: string | undefined
  candidate: ReadGeneration
  reference: ReadGeneration
  split: Split | undefined
  drift: Drift | undefined
  nearTie: boolean
}

export interface Findings {
  cases: ComparedCase[]
  /** The cases that part at no near-tie, and those whose probabilities break `maxError`; worst first. */
  parted: ComparedCase[]
  drifted: ComparedCase[]
  ratePass: boolean
  limits: { minMatchRate: number; tieMargin: number; maxError: number | false }
}

export function describeFindings(findings: Findings): string {
  const { cases, parted, drifted, ratePass, limits } = findings
  const lone = cases[0]!.id === undefined
  const agreeing = cases.length - parted.length
  const notes = describeNotes(cases)
  const share = (count: number): string => `${formatCount(count)} of ${plural(cases.length, 'generation')}`
  if (ratePass && drifted.length === 0)
    return [`${share(agreeing)} agree${agreeing === 1 ? 's' : ''}`, ...notes].join('; ')

  const faults: string[] = []
  const lines: string[] = []
  const passing: string[] = []
  if (!ratePass) {
    const rate = roundDown(agreeing / cases.length, 3)
    const below = `${share(parted.length)} differ${parted.length === 1 ? 's' : ''}, a match rate of ${rate}`
    faults.push(
      lone
        ? `the generations differ: ${whereParted(parted[0]!)}`
        : `${below} (at least ${limits.minMatchRate} is needed)`,
    )
    for (const one of parted.slice(0, drifted.length > 0 ? 3 : 5)) {
      lines.push('', ...(lone ? [] : [`  case ${printable(one.id!)}: ${whereParted(one)}`]), ...excerpts(one))
    }
    const margin = parted.reduce((most, { split }) => Math.max(most, split!.margin ?? Infinity), 0)
    const ways = [agreeing > 0 && `minMatchRate ${rate}`, margin < 1 && `tieMargin ${roundUp(margin)}`].filter(Boolean)
    if (ways.length > 0) passing.push(ways.join(' or '))
  }
  if (drifted.length > 0) {
    faults.push(
      `a token's probability moves by more than ${limits.maxError}${lone ? '' : ` in ${share(drifted.length)}`}`,
    )
    lines.push('', ...driftTable(drifted.slice(0, 5), lone))
    passing.push(`maxError ${roundUp(drifted[0]!.drift!.error)}`)
  }
  const canPass = passing.length === faults.length
  const footer = [...notes, ...(canPass ? [`nearest limit that passes: ${passing.join(', with ')}`] : [])]
  const sentences = footer.map((note) => note[0]!.toUpperCase() + note.slice(1)).join('. ')
  return [faults.join('; '), ...lines, ...(sentences ? ['', `  ${sentences}`] : [])].join('\n')
}

function describeNotes(cases: ComparedCase[]): string[] {
  const count = (test: (one: ComparedCase) => boolean): number => cases.filter(test).length
  const ties = count(({ nearTie }) => nearTie)
  const empty = count(({ candidate, reference }) => isEmpty(candidate) && isEmpty(reference))
  const oneSided = count(({ candidate, reference }) => !candidate.logprobs !== !reference.logprobs)
  return [
    ties > 0 && `${formatCount(ties)} parted at a near-tie, after which nothing was compared`,
    empty > 0 && `${formatCount(empty)} empty on both sides`,
    oneSided > 0 && `${formatCount(oneSided)} with log-probabilities on one side only, which were not compared`,
  ].filter((note) => note !== false)
}

function whereParted({ split, candidate }: ComparedCase): string {
  const { token, character, endsEarly, margin } = split!
  if (isEmpty(candidate) && (endsEarly || character !== undefined)) return 'the candidate is empty'
  const place = token === undefined ? `character ${formatCount(character!)}` : `token ${formatCount(token)}`
  if (endsEarly) return `the ${endsEarly} ends at ${place}, where the other goes on`
  if (margin === undefined) return `they part at ${place}`
  const why = margin === Infinity ? "one side's top tokens leave out the other's" : `the margin is ${roundUp(margin)}`
  return `they part at ${place}, which is no near-tie: ${why}`
}

function excerpts({ split, ...sides }: ComparedCase): string[] {
  const { token, character } = split!
  return (['reference', 'candidate'] as const).map((side) => {
    const { text, tokens } = sides[side]
    return `    ${side}  ${character === undefined ? tokensAround(tokens!, token!) : textAround(text!, character)}`
  })
}

function driftTable(drifted: ComparedCase[], lone: boolean): string[] {
  const show = (probability: number | undefined): string => probability?.toFixed(4) ?? 'not listed'
  const rows = drifted.map(({ id = '', drift }) => {
    const { position, token, reference, candidate, error } = drift!
    return [id, String(position), `"${token}"`, show(reference), show(candidate), String(roundUp(error, 3))]
  })
  const [header, ...body] = [['case', 'position', 'token', 'reference', 'candidate', 'error'], ...rows].map((row) =>
    row.slice(lone ? 1 : 0),
  )
  return table(header!, body)
}
