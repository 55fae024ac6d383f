import type { AgreementResult } from '../../gates/agreement/gate.ts'
import type { CompressionResult } from '../../gates/compression/result.ts'
import type { RecallResult } from '../../gates/recall/result.ts'
import type { SharedDocumentResult } from '../../gates/shared-document/result.ts'
import type { ProbabilityVerdict } from '../../kinds/distribution/probability.ts'
import { held } from '../record.ts'
import type { GateEntry, MatcherCall } from '../report.ts'
import { type Content, Html, markup } from './markup.ts'

// A plot of fewer cases says less than their message.
const MIN_CASES = 5
const PNG = /^data:image\/png;base64,[A-Za-z0-9+/=]{1,400000}$/

/** A gate's plots, tables and images, or `false`. Each kind loads only when a page has one. */
export async function figuresOf({ result, matchers }: GateEntry): Promise<Content> {
  if (result?.shard) return false
  switch (result?.gate) {
    case 'agreement':
      return (await import('./agreement.ts')).agreementFigures(result as AgreementResult)
    case 'shared-document':
      return (await import('./shared-document.ts')).sharedDocumentFigures(result as SharedDocumentResult)
    case 'compression':
      return (await import('./compression.ts')).compressionFigures(result as CompressionResult)
    case 'recall':
      return (await import('./recall.ts')).recallFigures(result as RecallResult)
  }

  const figures: Content[] = []
  for (const call of matchers.toSorted((a, b) => Number(held(a)) - Number(held(b)))) {
    const one = figures.length < 3 && (await matcherFigures(call))
    if (one) figures.push(one)
  }
  return figures.length > 0 && figures
}

async function matcherFigures({ verdict }: MatcherCall): Promise<Content> {
  if ('diffImage' in verdict && typeof verdict.diffImage === 'string' && PNG.test(verdict.diffImage)) {
    const caption = 'Reference, candidate and difference'
    return markup`<figure><figcaption>${caption}</figcaption><img alt="${caption}" src="${new Html(verdict.diffImage)}"></figure>`
  }
  if ('points' in verdict && Array.isArray(verdict.points) && verdict.points.length >= MIN_CASES) {
    return (await import('./probability.ts')).probabilityFigures(verdict as ProbabilityVerdict)
  }
  return false
}
