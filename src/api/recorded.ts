export { compareTensors, type TensorLimits, type TensorVerdict } from '../compare/closeness/compare-tensors.ts'
export type { TensorOutputs, TypedTensor } from '../compare/closeness/operand.ts'
export {
  compareGenerationOutputs,
  type GenerationLimits,
  type GenerationVerdict,
} from '../compare/generation/compare-generation-outputs.ts'
export type { Generation, Generations } from '../compare/generation/generation.ts'
export { readTensors } from '../formats/tensors/read-tensors.ts'
export { compareGenerations } from '../gates/generations/compare-generations.ts'
export type { GenerationsOptions, GenerationsResult } from '../gates/generations/result.ts'
export { compareImages } from '../gates/image/compare-images.ts'
export type { ImageLimits, ImageVerdict } from '../compare/image/limits.ts'
export type { ImageSource } from '../formats/image/read-pixels.ts'
export { recorded } from '../backends/recorded/index.ts'
export type { RecordedOptions } from '../backends/recorded/source.ts'
