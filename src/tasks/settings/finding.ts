import { emptyOrListOf, is, type Rule } from '../../base/options.ts'
import type { Side } from '../../kinds/kind.ts'

const SETTINGS = ['bos', 'eos', 'chatTemplate', 'sampling', 'maxNewTokens', 'decoding'] as const

/** What forced tokens cannot show, and users get all the same. */
export type ModelSetting = (typeof SETTINGS)[number]

export const isSettings: Rule = emptyOrListOf(is.oneOf(...SETTINGS))

/** A setting in which the two sides differ. */
export interface Difference {
  setting: ModelSetting
  /** It follows "the candidate". */
  what: string
  /** Lines that show both sides, or name the keys that hold the setting. */
  details: string[]
}

/** What was not compared, since these sides do not state it. */
export interface Unstated {
  unstated: string
  by: Side[]
}

export type SettingFinding = Difference | Unstated | { note: string }

export const SIDES = ['reference', 'candidate'] as const
