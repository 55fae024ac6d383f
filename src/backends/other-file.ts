import type { Backend } from './backend.ts'

type OnFile = (path: string) => Backend

// Registered, since Vitest can load this package twice. It is enumerable, so that a copy under another name keeps it.
const ON_FILE = Symbol.for('vitest-model-gates.on-file')

/** Says how to make the same backend, with all its options, on another model file. */
export const withOtherFile = (backend: Backend, onFile: OnFile): Backend =>
  Object.assign(backend, { [ON_FILE]: onFile })

export const otherFileOf = (backend: Backend): OnFile | undefined => (backend as { [ON_FILE]?: OnFile })[ON_FILE]
