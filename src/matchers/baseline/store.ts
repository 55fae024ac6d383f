import type { Baseline } from '../../formats/baseline/value.ts'
import type { MadeBy } from './options.ts'

export interface BaselinePlace {
  testFile: string
  name: string
  kind: string
}

/** One baseline's file. A page reaches it through a browser command. */
export interface BaselineStore {
  /** Its name within the test file's baseline folder. */
  file: string
  shownPath: string
  /** `undefined` when there is no such file. */
  read(): Promise<Baseline | { damage: string } | undefined>
  write(value: unknown, madeBy: MadeBy, maxBytes: number): Promise<void>
  /** How what made the outputs differs from what made the baseline, in at most three lines. */
  makerChanges(then: unknown, now: MadeBy): Promise<string[]>
}

export type OpenBaseline = (place: BaselinePlace) => Promise<BaselineStore>
