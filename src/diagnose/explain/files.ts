// What can be told without running anything: how the files differ, and how the backends were set up.
import type { Backend } from '../../backends/backend.ts'
import { provenanceOf } from '../../backends/provenance.ts'
import type { DiffFindings, ModelDifference } from '../../formats/diff/difference.ts'
import { diffValues } from '../../formats/diff/values.ts'
import { compareFiles } from '../../gates/agreement/file-causes.ts'
import type { BySide } from '../../tasks/task.ts'
import type { DisagreementCause } from './result.ts'

const bothSides = ({ reference, candidate }: BySide<string>): string =>
  `${reference} in the reference, and ${candidate} in the candidate`

export const diffCause = ({ where, node, ...sides }: ModelDifference): DisagreementCause => ({
  where,
  evidence: bothSides(sides),
  stage: 'diff',
  node,
})

export async function fileDifferences(
  backends: BySide<Backend>,
  signal: AbortSignal | undefined,
): Promise<DiffFindings> {
  const found = await compareFiles(backends, signal)
  signal?.throwIfAborted()
  if (found && 'failure' in found) return { differences: [], notes: [found.failure] }
  if (found) return found
  const [theirs, ours] = [await backends.reference.identity?.(), await backends.candidate.identity?.()].map(
    (identity) => identity?.files?.[0],
  )
  const isOneFile = theirs !== undefined && theirs === ours
  return { differences: [], notes: isOneFile ? [] : ['no files were compared: that takes two of one format'] }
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
