import type { Abilities } from './backend.ts'

/** By an open server: its own name for the model that answers, which need not be the name that was asked for. */
export const servedModels: WeakMap<Abilities, string> = new WeakMap()
