// One `describeX` gate in two runs.
import { termValues, type TermValues } from '../../base/terms.ts'
import { listNames, plural } from '../../base/text.ts'
import type { Check, GateResult } from '../../gates/engine/result.ts'
import { isPartial } from '../../gates/engine/shard.ts'
import type { HeldTo, ModelTerms } from '../../gates/engine/terms.ts'
import type { GateEntry } from '../report.ts'
import { compareCases } from './cases.ts'
import type { Remark, ChangeWeight } from './comparison.ts'
import { compareModels } from './models.ts'
import { compareAmounts, compareSettings } from './settings.ts'

const FROM_EARLIER =
  'an earlier release wrote one of the reports, so an edited case, a model or approved answers swapped under the same name, and options that its result lacks (such as maxSkipRate or minRatio) cannot be seen'

export async function compareSuites(base: GateEntry, run: GateEntry): Promise<Remark[]> {
  if (!base.result || !run.result)
    return [
      [
        'unknown',
        `it has no result in ${base.result ? 'this run' : 'the base'}, so its limits, cases and models were not compared`,
      ],
    ]
  const { GATES } = await import('../../gates/index.ts')
  const [then, now] = [base.result, run.result].map((result) => GATES[result.gate].heldTo?.(result) ?? {}) as [
    HeldTo,
    HeldTo,
  ]
  const partly = !base.terms || !run.terms
  const settingsOf = ({ terms, gpu }: GateEntry, { settings }: HeldTo): TermValues => ({
    ...(!partly && terms!.settings),
    ...termValues({ ...settings, gpu }),
  })
  const settings = compareSettings(settingsOf(base, then), settingsOf(run, now), { partly })
  const models = compareModels(modelsOf(base, partly), modelsOf(run, partly), partly)

  const inParts = isPartial(base.result.shard)
  // A gate that an error ended has read its cases, perhaps, and has no ending for them.
  const isWhole =
    !inParts &&
    [then, now].every(({ cases, amounts = {} }) => cases?.length !== 0 && Reflect.get(amounts, 'bytes') !== 0)
  const hasDigests = base.terms?.cases !== undefined && run.terms?.cases !== undefined
  const casesOf = ({ terms }: GateEntry, { cases = [] }: HeldTo) => ({ endings: cases, packed: terms?.cases })
  const loosened = settings.some(([weight]) => weight === 'weakening')
  const remarks = [
    ...settings,
    ...models,
    ...(isWhole || hasDigests
      ? compareCases(casesOf(base, then), casesOf(run, now), { loosened, passes: run.result.pass })
      : []),
    ...(isWhole ? compareAmounts(termValues(then.amounts ?? {}), termValues(now.amounts ?? {})) : []),
    ...compareChecks(base.result, run.result, loosened),
  ]
  if (!isWhole)
    remarks.push([
      'unknown',
      'one of the runs did not measure all of it, so cases that broke or were fixed cannot be told',
    ])
  if (isWhole && then.identical === false && now.identical)
    remarks.push(['weakening', 'the candidate now gives the very same outputs as the reference'])
  if (partly) remarks.push(['unknown', FROM_EARLIER])
  if (base.result.strength?.weak === false && run.result.strength?.weak)
    remarks.push(['weakening', 'it caught every planted fault, and now lets one through'])
  return remarks
}

function modelsOf({ terms, result }: GateEntry, partly: boolean): Record<string, ModelTerms> {
  return partly ? Object.fromEntries(result!.backends.map(({ role, name }) => [role, { name }])) : terms!.models
}

function compareChecks(base: GateResult, run: GateResult, loosened: boolean): Remark[] {
  const [then, now] = [base, run].map(({ checks }) => new Map(checks.map(({ name, status }) => [name, status])))
  type Status = Check['status'] | undefined
  const say = (weight: ChangeWeight, from: Status[], to: Status, what: string): Remark[] => {
    const names = [...new Set([...then!.keys(), ...now!.keys()])].filter(
      (name) => from.includes(then!.get(name)) && now!.get(name) === to,
    )
    return names.length > 0 ? [[weight, `${plural(names.length, 'check')} ${what}: ${listNames(names, 3)}`]] : []
  }
  // A part measures, and leaves every check to the merge.
  const ran: Status[] = isPartial(base.shard) ? ['passed', 'failed', 'not-run'] : ['passed', 'failed']
  return [
    ...say('weakening', ran, undefined, 'removed'),
    // The contract stops at what fails.
    ...say(
      run.checks.some(({ status }) => status === 'failed') ? 'other' : 'weakening',
      ['passed', 'failed'],
      'not-run',
      'no longer run',
    ),
    ...say('broken', ['passed'], 'failed', 'newly failed'),
    ...say('other', ['failed'], 'passed', loosened ? 'now passed, under limits that were changed' : 'fixed'),
    ...say('other', [undefined], 'passed', 'added'),
    ...say('broken', [undefined], 'failed', 'added, and failed'),
  ]
}
