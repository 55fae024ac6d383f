import type { Backend } from '../../backends/backend.ts'
import { needAbilities } from '../../backends/open.ts'
import { printable } from '../../base/text.ts'
import { casesFromRows, readManifest } from '../../formats/manifest.ts'
import { isIndependent } from '../../kinds/distribution/reading.ts'
import type { Shard } from '../engine/gate.ts'
import type { Session } from '../engine/session.ts'
import { inShard } from '../engine/shard.ts'
import { measureCases, type PlacedCase } from './measure-cases.ts'
import { measureTexts, type PlacedText } from './measure-texts.ts'
import type { AgreementInputs } from './options.ts'
import type { AgreementRow, BySide } from './row.ts'

export type Items = { cases: PlacedCase[] } | { texts: PlacedText[] }

export async function loadItems({ cases, texts }: AgreementInputs): Promise<Items> {
  if (texts) return { texts: Object.entries(texts).map(([name, text], position) => ({ position, name, text })) }
  const read = typeof cases === 'string' ? await readManifest(cases) : casesFromRows(cases!)
  return { cases: read.map((one, position) => ({ ...one, position })) }
}

export interface MeasureOptions extends AgreementInputs, BySide<Backend> {
  batchSize?: number | undefined
  shard?: Shard | undefined
  plantFaults: boolean
}

/** Opens both sides, and measures this part's share of the cases or texts. */
export async function measureAgreement(
  items: Items,
  options: MeasureOptions,
  session: Session,
): Promise<AgreementRow[]> {
  const { batchSize, shard, plantFaults, fromPosition = 0 } = options
  // Whole batches are dealt out, so that a case has the same batch mates however the gate is split.
  const isMine = ({ position }: { position: number }): boolean =>
    inShard(shard, Math.floor(position / (batchSize ?? 1)))

  if ('texts' in items) {
    const sides = {
      candidate: await session.open('candidate', options.candidate, 'tokenize', 'scoreTokens'),
      reference: await session.open('reference', options.reference, 'tokenize', 'scoreTokens'),
    }
    return measureTexts(items.texts.filter(isMine), { session, sides, fromPosition, plantFaults })
  }

  const sides = {
    candidate: await session.open('candidate', options.candidate, 'classify'),
    reference: await session.open('reference', options.reference, 'classify'),
  }
  if (batchSize) needAbilities(`the candidate (${printable(options.candidate.name)})`, sides.candidate, 'classifyBatch')
  const reading = { independent: isIndependent(options), needs: 'choice' } as const
  return measureCases(items.cases.filter(isMine), { session, sides, inputs: options, reading, batchSize, plantFaults })
}
