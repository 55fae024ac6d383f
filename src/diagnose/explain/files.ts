// What can be told without running anything: how the files differ, and how the backends were set up.
import type { Backend } from '../../backends/backend.ts'
import { cachedSourceOf } from '../../backends/diff-models.ts'
import { provenanceOf } from '../../backends/provenance.ts'
import { isGateInputError } from '../../base/errors.ts'
import { diffSources } from '../../formats/diff/index.ts'
import { diffValues } from '../../formats/diff/values.ts'
import type { BySide } from '../../tasks/task.ts'
import type { DisagreementCause } from './result.ts'

export interface CausesFound {
  causes: DisagreementCause[]
  notes: string[]
}

const bothSides = ({ reference, candidate }: BySide<string>): string =>
  `${reference} in the reference, and ${candidate} in the candidate`

export async function diffCauses(backends: BySide<Backend>, signal: AbortSignal | undefined): Promise<CausesFound> {
  const [reference, candidate] = [await backends.reference.identity?.(), await backends.candidate.identity?.()].map(
    (identity) => identity?.files?.[0],
  )
  if (!reference || !candidate) return { causes: [], notes: ['no files were compared, since a side does not name any'] }
  if (reference === candidate) return { causes: [], notes: [] }
  try {
    const found = await diffSources([await cachedSourceOf(reference), await cachedSourceOf(candidate)], { signal })
    return {
      causes: found.differences.map((one) => ({
        where: one.where,
        evidence: bothSides(one),
        stage: 'diff',
        node: one.node,
      })),
      notes: found.notes,
    }
  } catch (error) {
    if (!isGateInputError(error)) throw error
    return { causes: [], notes: [`the files were not compared: ${error.message}`] }
  }
}

/** They name the model, or change no value. */
const NO_CAUSE = ['model', 'baseUrl', 'threads', 'device', 'allowOnCpu']

/** The options in which two backends of one runtime differ. */
export async function settingCauses(backends: BySide<Backend>): Promise<DisagreementCause[]> {
  const [reference, candidate] = [await backends.reference.identity?.(), await backends.candidate.identity?.()]
  const [theirs, ours] = [reference, candidate].map((identity) => identity?.runtime?.split(' ')[0])
  if (!reference || !candidate || theirs !== ours) return []
  // As they would be stored, which is without secrets.
  const [a, b] = await Promise.all([reference, candidate].map(({ settings = {} }) => provenanceOf({ settings })))
  const sides = [a!.settings, b!.settings].map((settings, at) => ({
    ...settings,
    runtime: [reference, candidate][at]!.runtime,
  })) as Record<string, unknown>[]
  const names = Object.keys({ ...sides[0], ...sides[1] }).filter((name) => !NO_CAUSE.includes(name))
  return names.flatMap((name) => {
    const isGroup = sides.some((side) => side[name]?.constructor === Object)
    const [before, after] = sides.map((side) => side[name] ?? (isGroup ? {} : undefined))
    return diffValues(name, before, after).map((one): DisagreementCause => ({
      where: one.where,
      evidence: bothSides(one),
      stage: 'settings',
    }))
  })
}
