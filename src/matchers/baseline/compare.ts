import { checkOptions, checkValue, is, type Rule } from '../../base/options.ts'
import { broken, type FullVerdict } from '../../base/verdict.ts'
import { type ImageFiles, judgeAndDraw } from '../../formats/image/judge-images.ts'
import { measureAll } from '../../kinds/compare.ts'
import { TIE_WARNING } from '../../kinds/describe.ts'
import { flawIn, sayFlaw } from '../../kinds/flaw.ts'
import { judgeEach, leadingVerdict } from '../../kinds/judge.ts'
import type { Kind } from '../../kinds/kind.ts'
import { isLifted, resolveLimits, rulesOf } from '../../kinds/limits.ts'
import type { BaselineOptions } from './options.ts'

import * as KINDS from '../../kinds/index.ts'

/** A baseline is held to every criterion of its kind. */
export interface BaselineComparison {
  compare(
    candidate: unknown,
    baseline: unknown,
  ): Promise<{ verdict: FullVerdict; drawDiff?: () => Promise<Uint8Array> }>
  /** What the file keeps of a candidate that is known to be sound. */
  keep(candidate: unknown): unknown
}

/** Checks the options, of which those in `own` are not the kind's. */
export function baselineComparison(
  images: ImageFiles,
  where: string,
  options: BaselineOptions,
  own: Record<string, Rule>,
  output?: unknown,
): BaselineComparison {
  checkValue(`${where}: kind`, options?.kind, is.oneOf(...KIND_NAMES))
  const named: Kind = { ...KINDS }[options.kind].kind
  const kind = named.variantFor?.(output) ?? named
  checkOptions<object>(`${where} (${options.kind})`, options, {
    ...rulesOf(kind.criteria),
    ...kind.reading,
    kind: is.anything,
    ...own,
  })
  const given = Object.fromEntries(Object.entries(options).filter(([name]) => name !== 'kind' && !(name in own)))
  const limits = resolveLimits(where, kind.criteria, given)
  // An image is decoded first, and a failure has a picture.
  if (options.kind === 'image')
    return { compare: (...sides) => judgeAndDraw(images, ...sides, given), keep: (image) => images.readPixels(image) }

  return {
    async compare(candidate, baseline) {
      const cases = measureAll(kind, candidate, baseline, given, limits)
      const criteria = kind.criteria.filter((criterion) => !isLifted(criterion, limits))
      return { verdict: joinVerdicts(judgeEach(kind, cases, limits, criteria)) }
    },
    keep: (candidate) => kind.keep?.(candidate) ?? candidate,
  }
}

// A module lists its exports by name, and a message lists the commonest first.
const KIND_NAMES = [...new Set(['distribution', 'tensor', 'generation', 'image', ...Object.keys(KINDS)])]

/** The leading verdict, with each other one's headline, last line and notes. */
function joinVerdicts(verdicts: FullVerdict[]): FullVerdict {
  const lead = leadingVerdict(verdicts)
  if (!lead.compared) return lead
  const [own, ...others] = [lead, ...verdicts.filter((one) => one !== lead)].map(({ message }) => message.split('\n'))
  const headline = [own!, ...others].map(([first]) => first).join('; ')
  return {
    ...lead,
    notes: [...new Set(verdicts.flatMap(({ notes }) => notes))],
    judged: verdicts.flatMap(({ judged = [] }) => judged),
    message: [
      headline,
      ...own!.slice(1),
      ...others.flatMap((lines) => lines.slice(1).slice(lines.at(-2)?.includes(TIE_WARNING) ? -2 : -1)),
    ].join('\n'),
  }
}

/** A candidate that cannot be compared with itself would be a broken baseline. */
export async function judgeAlone(comparison: BaselineComparison, candidate: unknown): Promise<FullVerdict | undefined> {
  try {
    const { verdict } = await comparison.compare(candidate, candidate)
    return verdict.pass ? undefined : verdict
  } catch (error) {
    const flaw = flawIn(error)
    if (flaw) return broken(sayFlaw('the candidate', flaw))
    throw error
  }
}
