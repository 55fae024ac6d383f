// Holds the candidate's `outputSettings` to the reference's. Each text follows "the candidate".
import { isDeepStrictEqual } from 'node:util'
import { has } from '../../backends/abilities.ts'
import type { Abilities, OutputSettings } from '../../backends/backend.ts'
import { distinctNames, listNames, plural, printable } from '../../base/text.ts'
import type { BySide } from '../task.ts'
import type { SettingFinding } from './finding.ts'

export const outputSettingsOf = (model: Abilities): OutputSettings =>
  has(model, 'outputSettings') ? model.outputSettings! : {}

/** The order of the classes is free, since the outputs show a wrong one. */
export function lostLabels({ reference, candidate }: BySide<Abilities>): string | undefined {
  const isNamed = has(reference, 'labels') && reference.labels!.some((label, id) => label !== `LABEL_${id}`)
  const theirs = outputSettingsOf(reference).labels ?? (isNamed ? reference.labels : undefined)
  const ours = outputSettingsOf(candidate).labels
  if (!ours || !theirs) return undefined
  const without = (names: string[], others: string[]): string[] => {
    const known = new Set(distinctNames(others))
    return distinctNames(names).filter((name) => !known.has(name))
  }
  const [lost, added] = [without(theirs, ours), without(ours, theirs)]
  if (lost.length === 0) return undefined
  const instead = added.length > 0 ? `, and gives users ${listNames(added)}` : ''
  return `lacks the reference's ${lost.length > 1 ? 'labels' : 'label'} ${listNames(lost)}${instead}. Compare id2label in config.json`
}

export function otherFormat({ reference, candidate }: BySide<Abilities>): string | undefined {
  const [ours, theirs] = [candidate, reference].map((model) => outputSettingsOf(model).format)
  if (!ours || !theirs || ours === theirs) return undefined
  return `gives its outputs with ${printable(ours)}, and the reference with ${printable(theirs)}`
}

export function otherSampling({ reference, candidate }: BySide<Abilities>): string | undefined {
  const [ours, theirs] = [candidate, reference].map((model) => outputSettingsOf(model).sampling)
  if (!ours || !theirs) return undefined
  const names = Object.keys({ ...ours, ...theirs }).filter((name) => !isDeepStrictEqual(ours[name], theirs[name]))
  if (names.length === 0) return undefined
  const show = (settings: Record<string, unknown>): string =>
    names
      .flatMap((name) => (name in settings ? printable(`${name} ${JSON.stringify(settings[name])}`, 40) : []))
      .join(', ') || `no ${listNames(names)}`
  return `writes with ${show(ours)}, and the reference with ${show(theirs)}`
}

/** How each side's app writes a reply, which a greedy gate with its own `max_tokens` does not show. */
export function compareWriting(sides: BySide<Abilities>): SettingFinding[] {
  const findings: SettingFinding[] = []
  const sampling = otherSampling(sides)
  if (sampling)
    findings.push({ setting: 'sampling', what: sampling, details: ['See generation_config.json and callOptions'] })

  const [ours, theirs] = [sides.candidate, sides.reference].map((model) => outputSettingsOf(model).maxNewTokens)
  if (ours === undefined || ours === theirs) return findings
  const at = (count: number | null): string => (count ? `after ${plural(count, 'token')}` : "at its runtime's default")
  if (theirs !== undefined) {
    const what = `cuts a reply ${at(ours)}, and the reference ${at(theirs)}`
    findings.push({ setting: 'maxNewTokens', what, details: ['See max_new_tokens in callOptions'] })
  } else if (ours)
    findings.push({ note: `the candidate cuts a reply ${at(ours)}, and the reference states no such limit` })
  return findings
}
