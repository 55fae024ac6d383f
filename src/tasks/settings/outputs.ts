// Holds the candidate's `outputSettings` to the reference's. Each text follows "the candidate".
import { has } from '../../backends/abilities.ts'
import type { Abilities, OutputSettings } from '../../backends/backend.ts'
import { distinctNames, listNames, printable } from '../../base/text.ts'
import type { BySide } from '../task.ts'

export const outputSettingsOf = (model: Abilities): OutputSettings =>
  has(model, 'outputSettings') ? model.outputSettings! : {}

export const otherOutputs = (sides: BySide<Abilities>): string | undefined =>
  otherFormat(sides) ?? lostLabels(sides) ?? lostCut(sides)

/** The order of the classes is free, since the outputs show a wrong one. */
function lostLabels({ reference, candidate }: BySide<Abilities>): string | undefined {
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

function lostCut({ reference, candidate }: BySide<Abilities>): string | undefined {
  if (!outputSettingsOf(reference).cutsLongTexts || outputSettingsOf(candidate).cutsLongTexts !== false)
    return undefined
  return 'does not cut a text that is too long for its model, and the reference does. Compare model_max_length in tokenizer_config.json'
}

function otherFormat({ reference, candidate }: BySide<Abilities>): string | undefined {
  const [ours, theirs] = [candidate, reference].map((model) => outputSettingsOf(model).format)
  if (!ours || !theirs || ours === theirs) return undefined
  return `gives its outputs with ${printable(ours)}, and the reference with ${printable(theirs)}`
}
