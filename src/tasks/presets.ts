import { CHAT_PRESETS } from '../kinds/chat/limits.ts'

export const PRESET_NAMES = ['port', '8-bit', '4-bit'] as const

export type Preset = (typeof PRESET_NAMES)[number]

type PresetLimits = Record<string, number | false>

/** Starting limits by task, where `texts` is forced text. docs/benchmarks.md says what each was measured on. */
export const PRESETS: Record<string, Record<Preset, PresetLimits>> = {
  classify: {
    port: { maxFlipRate: 0, tieMargin: 0.02, maxError: 0.02 },
    '8-bit': { maxFlipRate: 0.08, maxMeanKl: 0.06, maxError: false },
    '4-bit': { maxFlipRate: 0.2, maxMeanKl: 0.15, maxError: false },
  },
  embed: {
    port: { minCosine: 0.9995, maxNormError: 0.01, minOverlap: 0.97, minOldIndexOverlap: 0.97 },
    '8-bit': { minCosine: 0.94, maxNormError: 0.05, minOverlap: 0.75, minOldIndexOverlap: 0.8 },
    '4-bit': { minCosine: 0.85, maxNormError: 0.1, minOverlap: 0.65, minOldIndexOverlap: 0.7 },
  },
  rank: {
    port: { minOverlap: 0.98, minTau: 0.98, maxRelativeError: 0.005, maxScoreError: false },
    '8-bit': { minOverlap: 0.88, minTau: 0.85, maxRelativeError: 0.12, maxScoreError: false },
    '4-bit': { minOverlap: 0.8, minTau: 0.75, maxRelativeError: 0.2, maxScoreError: false },
  },
  tag: {
    port: { minF1: 0.99, maxLabelLoss: 0.2 },
    '8-bit': { minF1: 0.9, maxLabelLoss: 0.5 },
    '4-bit': { minF1: 0.85, maxLabelLoss: 0.5 },
  },
  run: {
    port: { atol: false, maxNmse: 1e-4 },
    '8-bit': { atol: false, maxNmse: 0.35 },
    '4-bit': { atol: false, maxNmse: 0.2 },
  },
  detect: {
    port: { minF1: 0.95, maxLabelLoss: 0.2, minIou: 0.9 },
    '8-bit': { minF1: 0.75, maxLabelLoss: 0.5, minIou: 0.5 },
    '4-bit': { minF1: 0.7, maxLabelLoss: 0.5, minIou: 0.5 },
  },
  transcribe: {
    port: { maxWordErrorRate: 0.01 },
    '8-bit': { maxWordErrorRate: 0.15 },
    '4-bit': { maxWordErrorRate: 0.2 },
  },
  chat: CHAT_PRESETS,
  texts: {
    port: { maxFlipRate: 0.01, maxMeanKl: 0.0005, maxError: false },
    '8-bit': { maxFlipRate: 0.09, maxMeanKl: 0.008, maxError: false },
    '4-bit': { maxFlipRate: 0.22, maxMeanKl: 0.1, maxError: false },
  },
}
