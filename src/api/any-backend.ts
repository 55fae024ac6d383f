export { python } from '../backends/python/index.ts'
export type { PythonOptions } from '../backends/python/script.ts'
