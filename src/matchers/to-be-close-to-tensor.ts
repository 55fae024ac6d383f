import { compareTensors } from '../kinds/tensor/index.ts'
import type { TensorLimits } from '../kinds/tensor/limits.ts'
import type { TensorOutputs } from '../kinds/tensor/operand.ts'
import { defineMatcher, type Returned } from './define-matcher.ts'

export const toBeCloseToTensor = defineMatcher('toBeCloseToTensor', compareTensors)

declare module 'vitest' {
  interface Matchers {
    /**
     * Each value is within `atol + rtol × |reference|`, by default PyTorch's tolerance for the type. Shapes and names
     * must match, NaN fails unless `equalNaN` is set, and infinities must be equal.
     *
     * @example
     * expect(await session.run(feeds)).toBeCloseToTensor(await readTensors('reference.npz'), { atol: 1e-4 })
     */
    toBeCloseToTensor(reference: TensorOutputs, limits?: TensorLimits): Returned<this>
  }
}
