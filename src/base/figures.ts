// A figure beside its limit. Rows, messages, plots and comparisons all print one through `formatFigure`.
import { formatCount, roundDown, roundScore, roundUp } from './text.ts'
import { atLeast, atMost, type JudgedFigure } from './verdict.ts'

interface FigureWording {
  /** Default: the words of the limit's name, without its `max` or `min`. */
  label?: string
  /** A limit at this value or beyond lets nearly any candidate through. */
  wide?: number
  /** Default 3. */
  digits?: number
  /** It is usually written as `1e-5`. */
  exponent?: true
}

const WORDING: Record<string, FigureWording> = {
  atol: { label: 'atol needed', exponent: true },
  rtol: { label: 'rtol needed', exponent: true },
  maxAccuracyDrop: { wide: 0.5 },
  maxCharacterErrorRate: { wide: 0.5 },
  maxDiffRatio: { label: 'share of pixels changed', wide: 0.5 },
  maxError: { label: 'largest error', wide: 0.5 },
  maxFlipRate: { wide: 0.5 },
  maxLabelLoss: { label: "one label's loss", wide: 0.9 },
  maxLatencyRatio: { label: 'time ratio' },
  maxLosses: { label: 'needles lost' },
  maxMeanKl: { label: 'mean KL', wide: 1 },
  maxMeanRegret: { wide: 1 },
  maxNmse: { label: 'NMSE', wide: 1, exponent: true },
  maxNormError: { label: 'largest norm error', wide: 1 },
  maxP99Error: { label: 'p99 error', wide: 0.5 },
  maxRatio: { label: 'time ratio' },
  maxRegret: { label: 'largest regret', wide: 10 },
  maxRelativeError: { label: 'relative score error', wide: 0.5 },
  maxSkipRate: { wide: 0.75 },
  maxSplitRate: { wide: 0.5 },
  maxTimeError: { label: 'seconds off' },
  maxWordErrorRate: { wide: 0.5 },
  maxWrongEndRate: { wide: 0.5 },
  minCosine: { label: 'lowest cosine', wide: 0.5 },
  minF1: { label: 'F1', wide: 0.25 },
  minMatchRate: { wide: 0.25 },
  minOldIndexOverlap: { label: 'overlap on the old index', wide: 0.25 },
  minOverlap: { wide: 0.25 },
  minRatio: { digits: 5 },
  minRecall: { wide: 0.25 },
  minTau: { wide: 0 },
  minValidRate: { wide: 0.25 },
}

export const boundOf = (name: string): 'max' | 'min' => (name.startsWith('min') ? 'min' : 'max')

/** What the figure under a limit is called: "mean KL" for `maxMeanKl`. */
export function labelOf(name: string): string {
  const words = name.replace(/^(max|min)(?=[A-Z])/, '').replace(/(?<=.)[A-Z]/g, ' $&')
  return WORDING[name]?.label ?? words.toLowerCase()
}

export const keeps = (name: string, value: number, limit: number): boolean =>
  (boundOf(name) === 'max' ? atMost : atLeast)(value, limit)

/** For a limit that has no rounding of its own. */
export function judgeFigure(name: string, value: number | null, limit: number | false, of?: string): JudgedFigure {
  const broke = value !== null && limit !== false && !keeps(name, value, limit)
  return { name, ...(of !== undefined && { of }), value, limit, broke }
}

interface Printed {
  name: string
  value: number | null | undefined
  limit?: number | false | null | undefined
  broke?: boolean
}

/** Rounded toward the side that fails, so one that broke never prints as its limit. One that held never prints beyond it. */
export function formatFigure({ name, value, limit, broke = true }: Printed): string {
  if (typeof value !== 'number' || Number.isNaN(value)) return '–'
  if (Number.isInteger(value)) return formatLimit(value)
  const digits = WORDING[name]?.digits
  const least = digits ? roundDown(value, digits) : roundScore(value, 3)
  const rounded = boundOf(name) === 'max' ? roundUp(value, digits ?? 3) : least
  return formatLimit(!broke && typeof limit === 'number' && !keeps(name, rounded, limit) ? limit : rounded, name)
}

/** As it is, with no rounding. */
export function formatLimit(limit: number, name = ''): string {
  if (Number.isSafeInteger(limit)) return formatCount(limit)
  return WORDING[name]?.exponent && Math.abs(limit) < 1e-3 ? limit.toExponential() : String(limit)
}

/** For a failure's first line: "mean KL 0.0191 exceeds 0.005 (maxMeanKl)". */
export function sayBreach(figure: Printed, label: string = labelOf(figure.name)): string {
  const verb = boundOf(figure.name) === 'max' ? 'exceeds' : 'is below'
  return `${label} ${formatFigure(figure)} ${verb} ${formatLimit(Number(figure.limit), figure.name)} (${figure.name})`
}

/** One figure for each limit and part: the one that came nearest to breaking it, or broke it most. */
export function worstFigures<Figure extends Printed & Pick<JudgedFigure, 'of'>>(figures: Figure[]): Figure[] {
  const worst = new Map<string, Figure>()
  const distance = ({ name, value }: Figure): number =>
    typeof value === 'number' ? (boundOf(name) === 'max' ? value : -value) : -Infinity
  for (const one of figures) {
    const key = JSON.stringify([one.name, one.of])
    const other = worst.get(key)
    if (!other || (one.broke === other.broke ? distance(one) > distance(other) : one.broke)) worst.set(key, one)
  }
  return [...worst.values()]
}

/** A note for each limit that held, and is so wide that it can hardly fail. */
export function wideLimitNotes(figures: JudgedFigure[]): string[] {
  return figures.flatMap(({ name, limit, broke }) => {
    const wide = WORDING[name]?.wide
    const isWide = wide !== undefined && limit !== false && !broke && keeps(name, wide, limit)
    return isWide ? `${name} ${limit} is so wide that it can hardly fail` : []
  })
}
