// Every kind, under the name that baselines store. Each module exports `kind`, and its `comparisons` by matcher.
export * as distribution from './distribution/index.ts'
export * as embedding from './embedding/index.ts'
export * as generation from './generation/index.ts'
export * as image from './image/index.ts'
export * as tensor from './tensor/index.ts'
