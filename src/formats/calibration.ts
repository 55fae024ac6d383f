import { readFileSync } from 'node:fs'
import { GateInputError, isRecord } from '../base/errors.ts'
import type { Limits } from '../kinds/distribution/options.ts'
import { fileError, showPath } from './files.ts'
import { decodeText, parseJson } from './text-file.ts'
import { checkVersion } from './version.ts'

export type Metric = 'maxError' | 'maxP99Error' | 'maxMeanKl'

/** How far one run is from the reference, under the name of the limit that bounds each figure. */
export type Distances = Record<Metric, number>

/** What `calibrate` finds. It is a file to commit, which a gate's `limits` takes. */
export interface Calibration {
  format_version: 1
  kind: 'calibration'
  /** Some limit lies between the noise and the smallest fault. */
  pass: boolean
  /** `null` when the noise and the faults overlap. */
  limits: Limits | null
  message: string
  /** What the runs left out. Only a file from an older release lacks it. */
  notes?: string[]
  reference: string
  /** The cases, or the positions of forced text, that each run compared. */
  checked: number
  /** For each figure: the largest noise, the smallest fault, and the limit between them where there is room for one. */
  metrics: Record<
    Metric,
    { noise: number; noise_from: string; fault: number; fault_from: string; limit: number | null }
  >
  harmless: ({ name: string } & Distances)[]
  /** A fault that breaks the outputs is caught whatever the limits, and has no distances. */
  faults: ({ name: string } & Partial<Distances>)[]
}

/** What a gate's `limits` takes: the limits themselves, a calibration, or the path of its file. */
export type LimitsSource<Own = Limits> = Own | { kind: string; limits: object | null } | string

/** The limits, not yet checked. A file is read at once, since a gate's tests are named after its limits. */
export function loadLimits<Own extends object>(source: LimitsSource<Own>): Own {
  if (typeof source !== 'string')
    return isRecord(source) && 'kind' in source ? fromCalibration(source, 'limits') : (source as Own)
  let text: string
  try {
    text = decodeText(readFileSync(source))
  } catch (error) {
    throw fileError('read', source, error)
  }
  return fromCalibration(parseJson(text, showPath(source)), showPath(source))
}

function fromCalibration<Own>(json: unknown, place: string): Own {
  if (!isRecord(json) || json.kind !== 'calibration') {
    throw new GateInputError(`${place} is not a calibration. Make one with model-gates calibrate.`)
  }
  checkVersion(place, json.format_version, 1)
  if (!isRecord(json.limits)) {
    throw new GateInputError(`${place} holds no limits, since the noise overlapped a planted fault. Read its message.`)
  }
  return json.limits as Own
}
