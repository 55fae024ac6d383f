// The matchers, with Node's files and image decoder behind them.
import { setSide } from './side.ts'

export * from './index.ts'

setSide(async () => ({
  images: (await import('../formats/image/compare-images.ts')).nodeImages,
  openBaseline: (await import('./baseline/file-store.ts')).openBaselineFile,
  describeModel: (await import('./baseline/made-by.ts')).describeModel,
}))
