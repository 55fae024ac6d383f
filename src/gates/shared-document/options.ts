import type { Backend } from '../../backends/backend.ts'
import type { LimitsSource } from '../../formats/calibration.ts'
import type { GateOptions } from '../engine/options.ts'
import type { BuiltInScenario } from './built-in.ts'
import type { CheckKind } from './checks.ts'
import type { SharedDocumentLimits } from './limits.ts'
import type { ChatScenario } from './scenario.ts'

export interface SharedDocumentOptions extends GateOptions {
  /** Questions with options need its `answer` ability, and decoding needs `chat`. */
  backend: Backend
  /** Your own, and built-in ones by name. Default: `support`, `mixed`, `long`, `image` and `long-image`. */
  scenarios?: readonly (ChatScenario | BuiltInScenario)[]
  /** The limits, a calibration, or the path of its file. */
  limits?: LimitsSource<SharedDocumentLimits>
  /** Another length for the long built-in scenarios. With it, they also run without `gpu: true`. */
  longDocumentTokens?: number
  /** Only these checks, for a slow model. Default: all. */
  checks?: readonly CheckKind[]
  /** How many questions the backend must evaluate together. Without it, any batching passes. */
  branchBatchSize?: number
  /** The most tokens in each decoded reply. Default 16. */
  maxTokens?: number
}
