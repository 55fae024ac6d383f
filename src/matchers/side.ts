// The matchers run in Node and in a page. This is all that differs, and each setup file gives its own.
import type { ImageFiles } from '../formats/image/judge-images.ts'
import type { OpenBaseline } from './baseline/store.ts'
import type { DescribeModel } from './test-models.ts'

export interface MatcherSide {
  images: ImageFiles
  openBaseline: OpenBaseline
  describeModel: DescribeModel
}

// On the global object, since Vitest can load this package twice.
const SIDE = Symbol.for('vitest-model-gates.side')
const shared = globalThis as { [SIDE]?: () => Promise<MatcherSide> }

export const loadSide = (): Promise<MatcherSide> => shared[SIDE]!()

export function setSide(load: () => Promise<MatcherSide>): void {
  shared[SIDE] = load
}
