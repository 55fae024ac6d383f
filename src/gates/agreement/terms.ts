import { basename, isAbsolute } from 'node:path'
import { splitState } from '../../backends/state.ts'
import { type CaseTerms, digestTerm } from '../../base/terms.ts'
import { atMost } from '../../base/verdict.ts'
import type { CaseChoices } from '../../formats/cases/choices.ts'
import type { Case } from '../../formats/manifest.ts'
import type { Task } from '../../tasks/task.ts'
import type { GateResult } from '../engine/result.ts'
import { type CaseEnding, type HeldTo, mediaTerm, type OwnTerms } from '../engine/terms.ts'
import type { AgreementFigures, CaseFigures } from './figures.ts'
import type { AgreementOptions } from './options.ts'
import { type AgreementSettings, taskOf } from './part.ts'

/** The cases hold what these options say, and `limits` is spelled out. */
const IN_CASES = ['cases', 'texts', 'queries', 'columns', 'options', 'expectedAs', 'limits']

export async function agreementTerms(
  options: AgreementOptions,
  settings: AgreementSettings,
  cases: Case[] | undefined,
): Promise<OwnTerms> {
  const { maxSkipRate, method, truncate = false, sameTokens = true } = settings
  const { limits, fromPosition = 0, acceptChanges = [], normalize = true } = options
  return {
    settings: {
      ...Object.fromEntries(IN_CASES.map((name) => [name, undefined])),
      ...settings.limits,
      preset: (limits as { preset?: string } | undefined)?.preset,
      maxSkipRate,
      // Giving maxSkipRate at all lets a release pass on cases that only the candidate refuses.
      acceptsRefusals: settings.acceptsRefusals ?? false,
      method,
      truncate,
      sameTokens,
      fromPosition,
      acceptChanges,
      normalize,
    },
    cases: cases && (await caseTerms(taskOf(settings), cases)),
  }
}

async function caseTerms({ holds }: Task, cases: (Case & Partial<CaseChoices>)[]): Promise<CaseTerms[]> {
  const terms: CaseTerms[] = []
  let [lastOptions, optionsDigest]: [unknown, string] = [undefined, '']
  for (const { id, state: whole, options, role, files, expected, rightKeys, multiLabel } of cases) {
    // A model's thousand labels are digested once, and not for each case.
    if (options !== lastOptions) [lastOptions, optionsDigest] = [options, digestTerm(options)]
    const isFile = holds === 'image' || holds === 'audio' || (typeof whole === 'string' && files !== undefined)
    const { state, images = [] } = isFile ? { state: null, images: [whole] } : splitState(whole)
    const media: unknown[] = []
    for (const one of images) media.push(await mediaTerm(one))
    terms.push({ id, input: [state, media, optionsDigest, role], label: [expected, rightKeys, multiLabel] })
  }
  return terms
}

/** The cosine of a vector with itself can round to just under 1. */
function isExact(one: CaseFigures & { error?: number | null }): boolean {
  const error = one.error ?? one.max_probability_error
  return typeof error === 'number' && error < 1e-14
}

export function agreementHeldTo(result: AgreementFigures & GateResult): HeldTo {
  const { task, unit, limits, checked, truncated, cases, skipped } = result
  const broke = ({ choice_agrees, max_probability_error: error, beyond_limits }: CaseFigures): boolean =>
    choice_agrees === undefined
      ? beyond_limits === true
      : !choice_agrees || error === null || (limits.maxError !== false && !atMost(error, limits.maxError))
  // An earlier release did not judge each case of the other tasks.
  const isTold = 'suites' in result || 'judged' in result
  const idOf = ({ suite, index }: { suite: string; index: number | string }): string => `${suite}/${index}`
  return {
    settings: { ...limits, task: task ?? (unit === 'position' ? 'texts' : 'classify') },
    identical: cases.length > 0 ? cases.every(isExact) : undefined,
    amounts: { positions: unit === 'position' ? checked : undefined, 'cut cases': truncated },
    cases: [
      ...cases.map((one): CaseEnding => {
        return {
          id: idOf(one),
          ending: isTold ? (broke(one) ? 'broke' : 'held') : undefined,
          input: one.text && isAbsolute(one.text) ? basename(one.text) : one.text,
          label: one.expected ?? '',
        }
      }),
      ...skipped.map((one): CaseEnding => ({ id: idOf(one), ending: 'skipped' })),
    ],
  }
}
