import { GateInputError } from '../base/errors.ts'
import { describeValue } from '../base/text.ts'

/** Throws unless a stored file has the format version that this release reads. */
export function checkVersion(place: string, found: unknown, known: number): void {
  if (found === known) return
  const advice = typeof found === 'number' && found > known ? ' Upgrade vitest-model-gates.' : ''
  throw new GateInputError(
    `${place} has format version ${describeValue(found)}, and this release reads ${known}.${advice}`,
  )
}
