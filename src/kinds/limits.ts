import { GateInputError, isRecord } from '../base/errors.ts'
import { checkOptions, given, is, type Rule } from '../base/options.ts'
import { roundScore, roundUp } from '../base/text.ts'
import type { Criterion, Kind, Limit, Setting } from './kind.ts'

type ByName = Record<string, unknown>

/** The criteria's limits, each followed by its settings. */
export function declaredBy(criteria: readonly Criterion[]): [name: string, Limit | Setting][] {
  return criteria.flatMap(({ limits, settings }) => Object.entries({ ...limits, ...settings }))
}

export function rulesOf(criteria: readonly Criterion[]): Record<string, Rule> {
  const ruleOf = (one: Limit | Setting): Rule =>
    'bound' in one && !one.required ? is.either(one.range, is.oneOf(false)) : one.range
  return Object.fromEntries(declaredBy(criteria).map(([name, one]) => [name, ruleOf(one)]))
}

/** Every limit and setting of the criteria, and no other option. */
export function withDefaults<Options extends object>(criteria: readonly Criterion[], options: Options): Options {
  const values = declaredBy(criteria).map(([name, one]) => [name, (options as ByName)[name] ?? one.default])
  return Object.fromEntries(values) as Options
}

export function isLifted({ limits }: Criterion, resolved: object): boolean {
  return Object.keys(limits).every((name) => (resolved as ByName)[name] === false)
}

export function canFail({ limits, settings = {} }: Criterion, resolved: object): boolean {
  const values = resolved as ByName
  const isLoosest = ([name, { loosest = NaN }]: [string, Setting]): boolean => values[name] === loosest
  const loose = Object.entries(settings).filter(isLoosest)
  return Object.entries(limits).some(
    ([name, limit]) =>
      values[name] !== false && !isLoosest([name, limit]) && !loose.some(([, { lifts = name }]) => lifts === name),
  )
}

/** The limits with their defaults, whether or not they can fail. */
export function tiedLimits<Options extends object>(
  where: string,
  criteria: readonly Criterion[],
  options: Options,
): Options {
  const tied = criteria.reduce<object>((limits, one) => one.resolve?.(where, limits) ?? limits, given(options))
  return withDefaults(criteria, tied as Options)
}

/** The limits with their defaults. Each must be valid already. It throws when together they cannot fail. */
export function resolveLimits<Options extends object>(
  where: string,
  criteria: readonly Criterion[],
  options: Options,
  whenLifted: string | undefined = criteria.length === 1 ? criteria[0]!.whenLifted : undefined,
): Options {
  const resolved = tiedLimits(where, criteria, options)
  if (criteria.some((criterion) => canFail(criterion, resolved))) return resolved

  const loose = declaredBy(criteria).filter(([name, { loosest = NaN }]) => (resolved as ByName)[name] === loosest)
  const lifted = 'every limit is lifted, so nothing would be checked'
  const named = loose.map(([name, { loosest }]) => `${name}: ${loosest}`).join(' and ')
  throw new GateInputError(`${where}: ${named ? `${lifted}: nothing can fail at ${named}` : (whenLifted ?? lifted)}`)
}

/** Checks a matcher's options. The limits of the kind's other matchers are refused, and come back lifted. */
export function limitsFor(kind: Kind, criterion: Criterion, options: object): object {
  const others = kind.criteria.filter((one) => one !== criterion)
  for (const other of others) {
    const { matcher } = other
    const stray = isRecord(options) && Object.keys(rulesOf([other])).find((name) => options[name] !== undefined)
    if (stray)
      throw new GateInputError(`${stray} is a limit of ${matcher}, and would check nothing here. Call ${matcher} too.`)
  }
  checkOptions(criterion.matcher, options, { ...rulesOf([criterion]), ...kind.reading })
  const lifted = others.flatMap(({ limits }) => Object.keys(limits).map((name) => [name, false]))
  return {
    ...withDefaults(others, Object.fromEntries(lifted)),
    ...resolveLimits(criterion.matcher, [criterion], options),
  }
}

/** What `read` and `measure` are given: the options as the user gave them, and `false` for each limit that is lifted. */
export function measuring(options: object, limits: object): object {
  return { ...given(options), ...Object.fromEntries(Object.entries(limits).filter(([, value]) => value === false)) }
}

/** A short value that lets `figure` pass, and that would itself be accepted. */
export function nearestPassing(limit: Limit | Setting, figure: number): number | undefined {
  const usual = 'bound' in limit && limit.bound === 'min' ? roundScore : roundUp
  const rounded = [(limit as Limit).round?.(figure) ?? usual(figure), usual(figure, 3), usual(figure, 4)]
  return rounded.find((value) => value !== limit.loosest && limit.range(value) === undefined)
}
