import { paragraphs } from '../../base/text.ts'
import type { Side } from '../../kinds/kind.ts'
import type { Mismatch, Note, Sides } from '../task.ts'
import type { Difference, SettingFinding, ModelSetting, Unstated } from './finding.ts'
import { compareSpecialTokens } from './special-tokens.ts'
import { compareTemplates } from './templates.ts'
import { compareWriting } from './writing.ts'

export { isSettings, type ModelSetting } from './finding.ts'

const compared = new WeakMap<Sides, Promise<SettingFinding[]>>()

/** Holds the candidate's BOS, end tokens, chat template and way of writing to the reference's. Two open sides are asked only once. */
export async function compareSettings(
  sides: Sides,
  accepted: readonly ModelSetting[] = [],
): Promise<(Mismatch | Note)[]> {
  if (!compared.has(sides)) compared.set(sides, findAll(sides))
  return judgeFindings(await compared.get(sides)!, sides, accepted)
}

export function judgeFindings(
  findings: SettingFinding[],
  sides: Sides,
  accepted: readonly ModelSetting[],
): (Mismatch | Note)[] {
  const differences = findings.filter((one) => 'setting' in one)
  const unmeant = differences.filter(({ setting }) => !accepted.includes(setting))
  const notes = [
    ...differences.flatMap((one) =>
      unmeant.includes(one) ? [] : `acceptChanges accepted that the candidate ${one.what}`,
    ),
    ...[...new Set(accepted)].flatMap((name) =>
      differences.some(({ setting }) => setting === name)
        ? []
        : `acceptChanges has ${name}, and no change was found in it`,
    ),
    ...findings.flatMap((one) => ('note' in one ? one.note : [])),
    ...unstatedNotes(
      findings.filter((one) => 'unstated' in one),
      sides,
    ),
  ].map((note) => ({ note }))
  return unmeant.length > 0 ? [{ mismatch: describe(unmeant), inSettings: true }, ...notes] : notes
}

async function findAll(sides: Sides): Promise<SettingFinding[]> {
  const { findings, templateTokens } = await compareTemplates(sides)
  return [...(await compareSpecialTokens(sides, templateTokens)), ...findings, ...compareWriting(sides)]
}

function describe(differences: Difference[]): string {
  const names = [...new Set(differences.map(({ setting }) => setting))]
  return paragraphs(
    `the two sides have other settings: ${names.join(', ')}`,
    differences.flatMap(({ what, details }) => [`  the candidate ${what}`, ...details.map((line) => `    ${line}`)]),
    `  If that is meant, set acceptChanges: ['${names.join("', '")}'] (--accept-changes ${names.join()}).`,
  )
}

function unstatedNotes(unstated: Unstated[], sides: Sides): string[] {
  const because = (by: Side[]): string => {
    const cause = by.length > 1 ? 'neither side states' : `the ${by[0]} does not state`
    const isOlder = by.some((side) => sides[side].replayed && !sides[side].specialTokens)
    return `${cause} this${isOlder ? '. If an earlier release stored its answers, record or approve them again' : ''}`
  }
  return [...new Set(unstated.map(({ by }) => because(by)))].map((cause) => {
    const names = unstated.filter(({ by }) => because(by) === cause).map((one) => one.unstated)
    return `not compared: ${names.join(', ')}, since ${cause}`
  })
}
