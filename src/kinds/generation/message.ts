import { largest } from '../../base/statistics.ts'
import { countOf, formatCount, listNames, paragraphs, printable, roundUp, table } from '../../base/text.ts'
import { shownFigure, TIE_WARNING } from '../describe.ts'
import type { Description, Judged } from '../kind.ts'
import type { GenerationLimits, GenerationVerdict } from './limits.ts'
import { agrees, drifted, type GenerationMeasure, showsNothing } from './measure.ts'

export function describeGenerationCases(judged: Judged<GenerationMeasure, Required<GenerationLimits>>): Description {
  const { measures: cases, limits, measured, breaches } = judged
  const lone = cases[0]!.id === undefined
  const earliness = ({ split }: GenerationMeasure): number => split!.token ?? split!.character!
  const parted = cases.filter((one) => !agrees(one, limits.tieMargin)).sort((a, b) => earliness(a) - earliness(b))
  const moved = drifted(cases, limits.maxError)
  const count = (test: (one: GenerationMeasure) => unknown): number => cases.filter(test).length
  const figures = {
    cases: cases.length,
    matches: cases.length - parted.length,
    nearTies: count(({ split }) => split) - parted.length,
    matchRate: (cases.length - parted.length) / cases.length,
    ...(measured.maxError !== undefined && { maxError: measured.maxError }),
  } satisfies Partial<GenerationVerdict>
  const notes = Object.entries({
    'parted at a near-tie, after which nothing was compared': figures.nearTies,
    'empty on both sides': count(({ empty }) => empty.length === 2),
    'with log-probabilities on one side only, which were not compared': count(({ oneSided }) => oneSided),
  }).flatMap(([what, times]) => (times > 0 ? `${formatCount(times)} ${what}` : []))
  const share = (some: number): string => countOf(some, cases.length, 'generation')
  const idle = count((one) => showsNothing(one, limits.tieMargin))
  const unread = [...new Set(cases.flatMap((one) => one.unread ?? []))]
  const allNotes = unread.length > 0 ? [...notes, `not compared: ${listNames(unread, 12)}`] : notes
  if (breaches.size === 0 && idle === cases.length) {
    const advice = 'Give prompts whose replies start alike, or force both sides along one text with texts.'
    return { message: `no token agreed in any generation: ${notes.join('; ')}\n\n  ${advice}`, broken: true }
  }
  if (breaches.size === 0) {
    return {
      message: [`${share(figures.matches)} agree${figures.matches === 1 ? 's' : ''}`, ...notes].join('; '),
      notes: allNotes,
      figures,
    }
  }

  const headlines: string[] = []
  const details: string[][] = []
  const passing: string[] = []
  if (breaches.has('minMatchRate')) {
    const among = idle > 0 ? ` among the ${formatCount(cases.length - idle)} that show something` : ''
    const below = `${share(parted.length)} differ${parted.length === 1 ? 's' : ''}, a match rate of ${shownFigure(judged, 'minMatchRate')}${among}`
    headlines.push(
      lone
        ? `the generations differ: ${whereParted(parted[0]!)} (minMatchRate ${limits.minMatchRate})`
        : `${below} (minMatchRate ${limits.minMatchRate} is needed)`,
    )
    for (const one of parted.slice(0, moved.length > 0 ? 3 : 5)) {
      const sides = one.excerpts.map((excerpt, at) => `    ${at === 0 ? 'reference' : 'candidate'}  ${excerpt}`)
      details.push([...(lone ? [] : [`  case ${printable(one.id!)}: ${whereParted(one)}`]), ...sides])
    }
    const margin = largest(parted, ({ split, empty }) =>
      empty.includes('candidate') ? Infinity : (split!.margin ?? Infinity),
    )
    const rate = breaches.get('minMatchRate')
    passing.push(
      [rate && `minMatchRate ${rate}`, roundUp(margin) < 1 && `tieMargin ${roundUp(margin)}`]
        .filter(Boolean)
        .join(' or '),
    )
  }
  if (breaches.has('maxError')) {
    headlines.push(
      `a token's probability moves by more than ${limits.maxError} (maxError)${lone ? '' : ` in ${share(moved.length)}`}`,
    )
    details.push(driftTable(moved.slice(0, 5), lone))
    passing.push(breaches.get('maxError') === undefined ? '' : `maxError ${breaches.get('maxError')}`)
  }
  const footer = [
    ...notes,
    ...(passing.every(Boolean) ? [`nearest limit that passes: ${passing.join(', with ')}`] : []),
  ]
  const sentences = footer.map((note) => note[0]!.toUpperCase() + note.slice(1)).join('. ')
  return {
    message: paragraphs(headlines.join('; '), ...details, [
      ...(sentences.includes('tieMargin') ? [`  ${TIE_WARNING}`] : []),
      ...(sentences ? [`  ${sentences}`] : []),
    ]),
    notes: allNotes,
    figures,
  }
}

function whereParted({ split, empty }: GenerationMeasure): string {
  const { token, character, endsEarly, margin, inCalls } = split!
  if (inCalls) return 'their tool calls differ'
  if (empty.includes('candidate') && (endsEarly || character !== undefined)) return 'the candidate is empty'
  const place = token === undefined ? `character ${formatCount(character!)}` : `token ${formatCount(token)}`
  if (endsEarly) return `the ${endsEarly} ends at ${place}, where the other goes on`
  if (margin === undefined) return `they part at ${place}`
  const why = margin === Infinity ? "one side's top tokens leave out the other's" : `the margin is ${roundUp(margin)}`
  return `they part at ${place}, which is no near-tie: ${why}`
}

function driftTable(moved: GenerationMeasure[], lone: boolean): string[] {
  const show = (probability: number | undefined): string => probability?.toFixed(4) ?? 'not listed'
  const rows = moved.map(({ id = '', drift }) => {
    const { position, token, reference, candidate, error } = drift!
    return [id, String(position), `"${token}"`, show(reference), show(candidate), String(roundUp(error, 3))]
  })
  const [header, ...body] = [['case', 'position', 'token', 'reference', 'candidate', 'error'], ...rows].map((row) =>
    row.slice(lone ? 1 : 0),
  )
  return table(header!, body)
}
