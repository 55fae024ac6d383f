// Each difference of two GGUF files is tried alone, in the candidate's file with all the others restored.
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { messageOf } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import type { ModelDifference } from '../../formats/diff/difference.ts'
import type { Case } from '../../formats/manifest.ts'
import type { AgreementOptions } from '../../gates/agreement/options.ts'
import { distanceOf, leadingLimit, showFigure } from '../figure.ts'
import { progressBar } from '../progress-bar.ts'
import { remembering } from '../remember.ts'
import type { Mixer, Restorable } from '../repair/format.ts'
import { ggufFormat } from '../repair/gguf.ts'
import { Workshop } from '../repair/workshop.ts'
import { failedChecks, type GateTrial, runTrial, untimed } from '../trial.ts'
import { MATTERS } from './node-causes.ts'
import type { DisagreementCause } from './result.ts'

export interface DifferenceSearch {
  options: AgreementOptions
  base: GateTrial
  /** Likeliest first. */
  differences: ModelDifference[]
  sample: Set<string>
  budget: number
}

export interface MixFindings {
  tried: Map<ModelDifference, { evidence: string; share: number; isCleared: boolean }>
  /** The gate is red with every difference restored. */
  rest?: DisagreementCause | undefined
  notes: string[]
}

/** Each try writes a whole model. */
const MOST_TRIED = 8

/** `undefined` unless both sides are GGUF files. What keeps them from being mixed is a note. */
export async function tryDifferences(search: DifferenceSearch): Promise<MixFindings | undefined> {
  const signal = search.options.signal ?? new AbortController().signal
  try {
    const mixer = await ggufFormat(search.options, signal)
    return mixer && (await tryInMixes(search, mixer))
  } catch (error) {
    signal.throwIfAborted()
    const why = printable(messageOf(error).replace(/^repair: /, ''), 200)
    return { tried: new Map(), notes: [`the differences could not be tried alone: ${why}`] }
  }
}

async function tryInMixes(
  { options, base, differences, sample, budget }: DifferenceSearch,
  mixer: Mixer,
): Promise<MixFindings> {
  const damaged = [...new Set(differences.flatMap((one) => mixer.partsOf(one)))]
  const suspects = damaged.slice(0, Math.min(budget, MOST_TRIED))
  const tried: MixFindings['tried'] = new Map()
  if (suspects.length === 0) return { tried, notes: [] }

  const limit = leadingLimit(base.result)
  const sizeOf = ({ result, loss }: GateTrial): number =>
    limit ? distanceOf(limit, result.measured[limit.name]) : loss
  const show = ({ result, loss }: GateTrial): string =>
    limit
      ? showFigure(limit, result.measured[limit.name])
      : loss < Infinity
        ? 'outputs that can be compared'
        : 'outputs that cannot be compared'
  const failures = ({ result }: GateTrial): string => failedChecks(result).join()

  const reference = remembering(options.reference)
  const workshop = new Workshop(mixer, join(tmpdir(), 'model-gates-mix.gguf'))
  const bar = progressBar('explain', suspects.length, 'differences')
  let pick = (cases: Case[]): Case[] => cases.filter(({ id }) => sample.has(id))
  async function run(restored: Restorable[]): Promise<GateTrial> {
    const candidate = restored.length > 0 ? (await workshop.write(restored)).backend : options.candidate
    return runTrial('explain', { ...untimed(options), reference, candidate }, { pick })
  }

  try {
    await workshop.open()
    let whole = sample.size > 0 && sample.size < base.cases.length ? await run([]) : undefined
    // The sample must fail as all the cases do.
    if (!whole || failures(whole) !== failures(base)) [whole, pick] = [base, (cases) => cases]
    const floor = await run(damaged)
    if (!floor.task) throw new Error('the file does not run with all of them restored')

    for (const [at, part] of suspects.entries()) {
      bar.show(at)
      const alone =
        damaged.length === 1 ? whole : await run(damaged.filter((one) => one !== part)).catch(() => undefined)
      options.signal?.throwIfAborted()
      // Some keys and tensors only load together.
      if (!alone?.task) continue
      const added = sizeOf(alone) === sizeOf(floor) ? 0 : Math.abs(sizeOf(alone) - sizeOf(floor))
      const finding = {
        evidence: `with the other differences restored it gives ${show(alone)}, and without it ${show(floor)}`,
        share: added === Infinity ? 1 : added / sizeOf(whole) || 0,
        isCleared: added < Infinity && added <= MATTERS * sizeOf(alone) && failures(alone) === failures(floor),
      }
      if (damaged.length === 1) finding.evidence = `with it restored, ${show(whole)} becomes ${show(floor)}`
      for (const one of differences) if (mixer.partsOf(one).includes(part)) tried.set(one, finding)
    }
    const rest: DisagreementCause = {
      where: 'the rest of the model',
      evidence: `the gate is still red with every difference restored, at ${show(floor)}. That leaves the quantization, a change that diff did not see, or the backends' options. model-gates repair finds the tensors`,
      stage: 'run',
      share: sizeOf(floor) === Infinity ? 1 : sizeOf(floor) / sizeOf(whole) || 0,
    }
    return { tried, rest: floor.result.pass ? undefined : rest, notes: [] }
  } finally {
    bar.clear()
    await workshop.close()
    await reference.close()
  }
}
