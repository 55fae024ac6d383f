import { sum } from '../../base/statistics.ts'
import { fingerprintOf } from './fingerprint.ts'

/** Outputs of one shape, which have all been the same. */
interface Alike {
  output: string
  /** Two of the inputs that gave it, or the only one. */
  inputs: string[]
  count: number
}

/**
 * Whether a model's outputs have been seen to depend on its inputs. It is plain JSON, so that parts can be joined.
 * An output of another size differs for that reason alone, so like is held against like.
 */
export interface Dependence {
  varies: boolean
  byShape: Record<string, Alike>
}

export const noOutputs = (): Dependence => ({ varies: false, byShape: {} })

/** It costs nothing once two outputs have differed. */
export function addOutput(seen: Dependence, input: unknown, output: unknown): void {
  if (seen.varies) return
  const { shape, digest } = fingerprintOf(output)
  add(seen, shape, { output: digest, inputs: [fingerprintOf(input).digest], count: 1 })
}

export function joinDependence(parts: Dependence[]): Dependence {
  const seen = { ...noOutputs(), varies: parts.some(({ varies }) => varies) }
  for (const [shape, alike] of parts.flatMap(({ byShape }) => Object.entries(byShape))) add(seen, shape, alike)
  return seen
}

/** No two outputs differed, though at least half of them had another input's to differ from. */
export function isConstant({ varies, byShape }: Dependence): boolean {
  const all = Object.values(byShape)
  const compared = sum(all.map(({ inputs, count }) => (inputs.length > 1 ? count : 0)))
  return !varies && compared > 0 && 2 * compared >= sum(all.map(({ count }) => count))
}

function add(seen: Dependence, shape: string, { output, inputs, count }: Alike): void {
  const known = (seen.byShape[shape] ??= { output, inputs: [], count: 0 })
  known.inputs = [...new Set([...known.inputs, ...inputs])].slice(0, 2)
  known.count += count
  if (known.output !== output) Object.assign(seen, { varies: true, byShape: {} })
}
