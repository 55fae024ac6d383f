import { largest } from '../../base/statistics.ts'
import { countOf, firstOf, formatCount, formatNumber, paragraphs, plural, printable, roundUp } from '../../base/text.ts'
import { atMost } from '../../base/verdict.ts'
import { textAround } from '../../kinds/generation/excerpt.ts'
import { firstDifference } from '../../kinds/generation/split.ts'
import { failed, notRun, type Outcome, passed } from '../engine/result.ts'
import type { CacheGateLimits } from './limits.ts'
import { CACHE_PRESETS, PRESET_HINT } from './presets.ts'
import type { ReplyFigures } from './scenario-run.ts'

const SHOWN = 4
export const METHODS = {
  audit: { limit: 'maxRegret', figure: 'regret' },
  replies: { limit: 'maxPartingRate', figure: 'parting rate' },
} as const

export const NO_HITS_REPORTED =
  'the backend reports no cached tokens, so nothing shows that a reply came from its cache'

export const distanceOf = ({ regret, parting_rate }: ReplyFigures): number | null => regret ?? parting_rate

export function judgeReplies(replies: ReplyFigures[], limits: CacheGateLimits): Outcome {
  const flawed = replies.filter(({ flaw }) => flaw !== null)
  if (flawed.length > 0) {
    const lines = firstOf(flawed, (first) => first.map(({ name, flaw }) => `  ${printable(name)}: ${flaw}`))
    return failed(paragraphs(`${countOf(flawed.length, replies.length, 'reply')} cannot be compared`, lines))
  }

  const { limit: name, figure } = METHODS[replies[0]!.method]
  const limit = limits.replies[name] as number
  const worst = largest(replies, (one) => distanceOf(one)!)
  const over = replies.filter((one) => !atMost(distanceOf(one)!, limit))
  if (over.length > 0) {
    const show = (one: ReplyFigures): string[] => {
      const at = firstDifference(one.warm, one.cold)!
      return [
        `  ${printable(one.name)}: ${figure} ${roundUp(distanceOf(one)!, 3)}`,
        `    cold  ${textAround(one.cold, at)}`,
        `    warm  ${textAround(one.warm, at)}`,
      ]
    }
    over.sort((a, b) => distanceOf(b)! - distanceOf(a)!)
    const advice =
      worst > CACHE_PRESETS['4-bit'][name]
        ? 'That is more than rounding explains under any preset: look at how the cache is stored and restored.'
        : limits.onDefaults
          ? PRESET_HINT
          : `Smallest limit that passes: ${roundUp(worst)}`
    return failed(
      paragraphs(
        `the warm cache changes ${countOf(over.length, replies.length, 'reply')} by more than ${name} ${limit}`,
        firstOf(over, (first) => first.flatMap(show), SHOWN),
        `  ${advice}`,
      ),
    )
  }

  if (replies.every(({ warm }) => warm.trim() === '')) return notRun('every reply is empty, so no token was compared')
  if (replies.some(({ cached_tokens }) => cached_tokens === null)) return notRun(NO_HITS_REPORTED)
  const other = replies.filter(({ warm, cold }) => warm !== cold).length
  const agreed =
    other === 0
      ? `${plural(replies.length, 'reply')} the same warm as cold`
      : `${countOf(other, replies.length, 'reply')} changed within the limit: largest ${figure} ${formatNumber(worst, 3)}`
  const hits = replies.slice(0, 8).map(({ cached_tokens }) => formatCount(cached_tokens!))
  return passed(`${agreed}. Tokens from the cache: ${hits.join(', ')}${replies.length > 8 ? ', …' : ''}`)
}
