export { DoesNotFitError, GateInputError } from './compare/errors.ts'
export type { Limits } from './compare/limits.ts'
export type { Distribution, Tensor } from './compare/tensor.ts'
export type { Verdict } from './compare/verdict.ts'

export type { Answer, Image, Question } from './backends/answers.ts'
export { type Abilities, type Backend, type ClassifyInput, defineBackend } from './backends/backend.ts'
export type { Device } from './backends/device.ts'

export type { Check, GateResult } from './gates/gate.ts'

export * from './api/agreement.ts'
export * from './api/language-models.ts'
export * from './api/compression.ts'
export * from './api/recall.ts'
export * from './api/recorded.ts'
export * from './api/any-backend.ts'
