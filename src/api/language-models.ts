export { llamaCpp } from '../backends/llama-cpp/index.ts'
export type { LlamaCppOptions } from '../backends/llama-cpp/options.ts'
export { type ProbeModel, probeModel } from '../backends/probe/index.ts'
export { question } from '../backends/questions.ts'
