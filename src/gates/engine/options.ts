import { is, rule, type Rules } from '../../base/options.ts'

/** The options that every gate takes. */
export interface GateOptions {
  /** Makes the gate opt-in (`GPU_TEST=1`), and opens its candidate, or its only backend, on the GPU. */
  gpu?: boolean
  /** Fails the gate when that backend's device has another name. */
  requireDevice?: RegExp
  /** How long one check may take, in milliseconds, loading included. Default: 30 minutes in a suite, else no limit. */
  timeout?: number
  signal?: AbortSignal
}

export const GATE_RULES: Rules<GateOptions> = {
  gpu: is.boolean,
  requireDevice: is.regExp,
  timeout: is.positive,
  signal: rule('an AbortSignal', (value) => value instanceof AbortSignal),
}
