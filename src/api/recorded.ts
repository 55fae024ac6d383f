export { compareTensors, type TensorLimits, type TensorVerdict } from '../compare/closeness/compare-tensors.ts'
export type { TensorOutputs } from '../compare/closeness/operand.ts'
export {
  compareGenerationOutputs,
  type GenerationLimits,
  type GenerationVerdict,
} from '../compare/generation/compare-generation-outputs.ts'
export type { Generation, Generations } from '../compare/generation/generation.ts'
