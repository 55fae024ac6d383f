import { formatFigure, judgeFigure } from '../../base/figures.ts'
import { countOf, firstOf, formatCount, paragraphs, plural, printable, roundUp } from '../../base/text.ts'
import { excerptsOf } from '../../kinds/reply/splits.ts'
import { failed, notRun, type Outcome, passed } from '../engine/result.ts'
import type { CacheGateLimits, WarmLimits } from './limits.ts'
import { CACHE_PRESETS, PRESET_HINT } from './presets.ts'
import type { ReplyFigures } from './scenario-run.ts'

const SHOWN = 4

export const NO_HITS_REPORTED =
  'the backend reports no cached tokens, so nothing shows that a reply came from its cache'

/** A compared reply's figure, and the limit that bounds it. */
export function figureOf({ regret, split_rate }: ReplyFigures): {
  words: string
  value: number
  limit: keyof WarmLimits
} {
  return regret === null
    ? { words: 'split rate', value: split_rate!, limit: 'maxSplitRate' }
    : { words: 'regret', value: regret, limit: 'maxRegret' }
}

export const sayFigure = (one: ReplyFigures): string =>
  `${figureOf(one).words} ${formatFigure({ name: figureOf(one).limit, value: figureOf(one).value })}`

/** The furthest first. */
export function worstFirst<Reply extends ReplyFigures>(replies: Reply[]): Reply[] {
  const distance = (one: Reply): number => (one.flaw === null ? figureOf(one).value : Number.MAX_VALUE)
  return replies.toSorted((a, b) => distance(b) - distance(a) || Number(b.warm !== b.cold) - Number(a.warm !== a.cold))
}

function describeChanges(
  over: ReplyFigures[],
  count: number,
  { replies: limits, onDefaults }: CacheGateLimits,
): string {
  const show = (one: ReplyFigures): string[] => {
    const { candidate, reference } = excerptsOf(one.warm, one.cold)!
    return [`  ${printable(one.name)}: ${sayFigure(one)}`, `    cold  ${reference}`, `    warm  ${candidate}`]
  }
  const figures = over.map(figureOf)
  const names = [...new Set(figures.map(({ limit }) => limit))]
  const passing = names.map((name) => `${name} ${roundUp(figures.find(({ limit }) => limit === name)!.value)}`)
  const isRounding = figures.every(({ value, limit }) => value <= CACHE_PRESETS['4-bit'].replies[limit])
  const advice = onDefaults ? PRESET_HINT : `Smallest limit that passes: ${passing.join(', with ')}`
  return paragraphs(
    `the warm cache changes ${countOf(over.length, count, 'reply')} by more than ${names.map((name) => `${name} ${limits[name]}`).join(' or ')}`,
    firstOf(over, (first) => first.flatMap(show), SHOWN),
    `  ${isRounding ? advice : 'No preset allows that much for rounding: look at how the cache is stored and restored.'}`,
  )
}

export function judgeReplies(replies: ReplyFigures[], limits: CacheGateLimits): Outcome {
  const flawed = replies.filter(({ flaw }) => flaw !== null)
  if (flawed.length > 0) {
    const lines = firstOf(flawed, (first) => first.map(({ name, flaw }) => `  ${printable(name)}: ${flaw}`))
    return failed(paragraphs(`${countOf(flawed.length, replies.length, 'reply')} cannot be compared`, lines))
  }

  const sorted = worstFirst(replies)
  const judged = sorted.map(figureOf).map(({ limit, value }) => judgeFigure(limit, value, limits.replies[limit]))
  const over = sorted.filter((_, at) => judged[at]!.broke)
  if (over.length > 0) return { ...failed(describeChanges(over, replies.length, limits)), judged }

  if (replies.every(({ warm }) => warm.trim() === '')) return notRun('every reply is empty, so no token was compared')
  if (replies.some(({ cached_tokens }) => cached_tokens === null)) return notRun(NO_HITS_REPORTED)
  const other = replies.filter(({ warm, cold }) => warm !== cold).length
  const agreed =
    other === 0
      ? `${plural(replies.length, 'reply')} the same warm as cold`
      : `${countOf(other, replies.length, 'reply')} changed within the limit: largest ${sayFigure(sorted[0]!)}`
  const hits = replies.slice(0, 8).map(({ cached_tokens }) => formatCount(cached_tokens!))
  return { ...passed(`${agreed}. Tokens from the cache: ${hits.join(', ')}${replies.length > 8 ? ', …' : ''}`), judged }
}
