export const PRESET_NAMES = ['port', '8-bit', '4-bit'] as const

export type Preset = (typeof PRESET_NAMES)[number]

type Limits = Record<string, number | false>

/** Starting limits by task, where `texts` is forced text. docs/limits.md says what each was measured on. */
export const PRESETS: Record<string, Record<Preset, Limits>> = {
  texts: {
    port: { maxFlipRate: 0.01, maxMeanKl: 0.0005, maxError: false },
    '8-bit': { maxFlipRate: 0.06, maxMeanKl: 0.005, maxError: false },
    '4-bit': { maxFlipRate: 0.2, maxMeanKl: 0.08, maxError: false },
  },
}
