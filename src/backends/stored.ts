import type { Backend } from './backend.ts'

/** The file behind a backend that answers from one. */
export type StoredIn =
  | { kind: 'recording'; path: string; source: Backend }
  | { kind: 'approved'; path: string; update: boolean | undefined }

// Registered, since Vitest can load this package twice. It is enumerable, so that a copy under another name keeps it.
const STORED_IN = Symbol.for('vitest-model-gates.stored-in')

export const withStoredIn = (backend: Backend, stored: StoredIn): Backend =>
  Object.assign(backend, { [STORED_IN]: stored })

export const storedIn = (backend: unknown): StoredIn | undefined =>
  (backend as { [STORED_IN]?: StoredIn } | null | undefined)?.[STORED_IN]
