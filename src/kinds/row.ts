// What a row takes from a verdict, of this release or an earlier one. It loads no kind.
import { keeps } from '../base/figures.ts'
import type { Checked, StoredFigure } from '../base/row.ts'
import type { Verdict } from '../base/verdict.ts'

type VerdictMembers = Record<string, unknown>

/** The member that counts what a verdict compared, and its unit. The first that it has is the one. */
const COUNTS = {
  vectors: 'vector',
  cases: 'case',
  decisions: 'choice',
  values: 'value',
  inputBytes: 'byte',
  samples: 'timed pair',
}

export function checkedBy(verdict: Verdict): Checked[] {
  const members = verdict as Verdict & VerdictMembers
  if (!verdict.compared) return []
  if (typeof members.height === 'number') return [{ count: Number(members.width) * members.height, unit: 'pixel' }]
  const found = Object.entries(COUNTS).find(([member]) => typeof members[member] === 'number')
  return found ? [{ count: members[found[0]] as number, unit: found[1] }] : []
}

/** Where the first release, which had no `measured`, kept the figure under each limit. */
const FIRST_MEMBERS = {
  maxFlipRate: 'flipRate',
  maxError: 'maxError',
  maxP99Error: 'p99Error',
  maxMeanKl: 'meanKl',
  minMatchRate: 'matchRate',
  maxNmse: 'nmse',
  minCosine: 'cosine',
  maxDiffRatio: 'diffRatio',
}

function firstMeasured(verdict: VerdictMembers): VerdictMembers {
  if ('ratio' in verdict) return { ['maxRatio' in verdict ? 'maxRatio' : 'minRatio']: verdict.ratio }
  // A tensor's largest error is under no limit.
  const named = Object.entries(FIRST_MEMBERS).filter(([name]) => name !== 'maxError' || !('mismatches' in verdict))
  return Object.fromEntries(
    named.flatMap(([name, member]) => ((verdict[member] ?? null) === null ? [] : [[name, verdict[member]]])),
  )
}

/** `limits` are those of the gate that the verdict is from. A verdict of an earlier release seldom has its own. */
export function figuresOf(verdict: Verdict, limits?: object): StoredFigure[] {
  if (verdict.judged) return verdict.judged
  const members = verdict as Verdict & VerdictMembers
  const known = (limits ?? members.limits ?? ('maxRatio' in members ? { maxRatio: members.maxRatio } : undefined)) as
    | VerdictMembers
    | undefined
  return Object.entries(verdict.measured ?? firstMeasured(members))
    .filter(([name]) => !known || name in known || name === 'atol')
    .map(([name, value]) => storedFigure(name, value, known?.[name], verdict.pass))
}

/** Judges it again. What passed may have done so by a rounding of its own, so `passed` has the last word. */
export function storedFigure(name: string, figure: unknown, given: unknown, passed: boolean): StoredFigure {
  const value = (figure ?? null) === null ? null : Number(figure)
  const limit = typeof given === 'number' || given === false ? given : null
  return {
    name,
    value,
    limit,
    broke: !passed && value !== null && typeof limit === 'number' && !keeps(name, value, limit),
  }
}
