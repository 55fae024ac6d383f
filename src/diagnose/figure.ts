import { formatFigure } from '../base/figures.ts'
import { atLeast, atMost } from '../base/verdict.ts'
import type { AgreementResult } from '../gates/agreement/gate.ts'

/** One of a gate's limits that is set. */
export interface SetLimit {
  name: string
  limit: number
  /** A `min` limit bounds a score whose best is 1. */
  bound: 'max' | 'min'
}

/** Those that were measured, too. */
export function setLimits({ limits, measured }: AgreementResult): SetLimit[] {
  return Object.entries(limits as object).flatMap(([name, limit]: [string, unknown]): SetLimit[] =>
    typeof limit === 'number' && measured[name] !== undefined
      ? [{ name, limit, bound: name.startsWith('min') ? 'min' : 'max' }]
      : [],
  )
}

/** How far a figure is from perfect. One that could not be measured is infinitely far. */
export function distanceOf({ bound }: Pick<SetLimit, 'bound'>, figure: number | undefined): number {
  const distance = bound === 'min' ? 1 - Number(figure) : Number(figure)
  return Number.isNaN(distance) ? Infinity : Math.max(0, distance)
}

/** With `margin`, the figure must leave that share of the limit unused. */
export function holds({ name, limit, bound }: SetLimit, { measured }: AgreementResult, margin = 0): boolean {
  const [figure, allowed] = [Number(measured[name]), (bound === 'min' ? 1 - limit : limit) * (1 - margin)]
  return bound === 'min' ? atLeast(figure, 1 - allowed) : atMost(figure, allowed)
}

// Means of squares add up over nodes, and counts move in steps.
const BEST_FIRST = [/MeanKl|Nmse/, /Cosine/, /Kl|Regret/, /Error$|tol$/i, /./]

/** The limit whose figure tells most: one that is broken, if any is. */
export function leadingLimit(result: AgreementResult): SetLimit | undefined {
  const rank = (one: SetLimit): number =>
    BEST_FIRST.findIndex((kind) => kind.test(one.name)) + (holds(one, result) ? BEST_FIRST.length : 0)
  return setLimits(result).sort((a, b) => rank(a) - rank(b))[0]
}

/** A figure under its limit's name, as in "maxMeanKl 0.00951". */
export function showFigure({ name }: Pick<SetLimit, 'name'>, value: number | null | undefined): string {
  return value == null ? 'outputs that cannot be compared' : `${name} ${formatFigure({ name, value: Number(value) })}`
}
