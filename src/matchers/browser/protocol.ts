// What the plugin and a browser test say to each other. All of it is plain JSON.
import type { BackendIdentity } from '../../backends/backend.ts'
import type { Baseline, PackedValue } from '../../formats/baseline/value.ts'
import type { ModelTerms } from '../../gates/engine/terms.ts'
import type { MadeBy } from '../baseline/options.ts'

/** `madeBy`, with its backend's identity in place of the backend. */
export interface SentMaker extends Omit<MadeBy, 'backend'> {
  identity: BackendIdentity | undefined
}

/** The test file is not named: Vitest gives a command the one that called it. */
export interface SentPlace {
  name: string
  kind: string
  browser: string
}

export interface PageRequests {
  /** Whether the test file's source names a matcher. */
  namesGates(): boolean
  locate(place: SentPlace): { file: string; shownPath: string }
  read(place: SentPlace): (Omit<Baseline, 'value'> & PackedValue) | { damage: string } | undefined
  write(place: SentPlace, value: PackedValue, madeBy: SentMaker, maxBytes: number): void
  makerChanges(place: SentPlace, then: unknown, now: SentMaker): string[]
  describeModel(name: string, madeBy: SentMaker): ModelTerms
}

/** It takes the name of a request, and its arguments as the text of a JSON array. */
export const COMMAND = '__modelGates'
