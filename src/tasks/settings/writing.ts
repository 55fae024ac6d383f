// How each side writes a reply, which a greedy gate with its own `max_tokens` does not show.
import { isDeepStrictEqual } from 'node:util'
import type { Abilities, OutputSettings } from '../../backends/backend.ts'
import { GENERATION_CONFIG } from '../../backends/generation-config.ts'
import { firstOf, listNames, plural, printable } from '../../base/text.ts'
import type { BySide } from '../task.ts'
import { type Difference, type ModelSetting, type SettingFinding, SIDES } from './finding.ts'
import { outputSettingsOf } from './outputs.ts'

type Sampling = NonNullable<OutputSettings['sampling']>

export const OF_WRITING: ModelSetting[] = ['sampling', 'maxNewTokens', 'decoding']

export function compareWriting(sides: BySide<Abilities>): SettingFinding[] {
  const stated = statedOn(sides)
  return [compareSampling(stated), compareLengths(stated), compareDecoding(stated)].filter((one) => one !== undefined)
}

/** It follows "the candidate". */
export function otherSampling(sides: BySide<Abilities>): string | undefined {
  const found = compareSampling(statedOn(sides))
  return found && 'what' in found ? found.what : undefined
}

const statedOn = ({ reference, candidate }: BySide<Abilities>): BySide<OutputSettings> => ({
  reference: outputSettingsOf(reference),
  candidate: outputSettingsOf(candidate),
})

function compareSampling(stated: BySide<OutputSettings>): SettingFinding | undefined {
  const { reference, candidate } = stated
  const [ours, theirs] = [candidate.sampling ?? {}, reference.sampling ?? {}]
  const names = Object.keys({ ...ours, ...theirs }).filter((name) => !isDeepStrictEqual(ours[name], theirs[name]))
  if (names.length === 0) return undefined
  const differs = (what: string): Difference => {
    const places = [...new Set([candidate.source, reference.source])].map(placeOf)
    return { setting: 'sampling', what, details: [`See ${places.includes(FOR_APP) ? FOR_APP : places[0]}`] }
  }

  // Each runtime has defaults of its own, so those of two runtimes differ even for a faithful port.
  const silent = SIDES.find((side) => !stated[side].sampling)
  if (!silent && (candidate.source ?? GENERATION_CONFIG) === (reference.source ?? GENERATION_CONFIG))
    return differs(`writes with ${show(ours, names)}, and the reference with ${show(theirs, names)}`)
  // An app's users get its sampling, and the gate has seen only greedy outputs.
  if (!candidate.source && Object.keys(ours).length > 0)
    return differs(`writes with ${show(ours)}, and the reference states no ${silent ? '' : 'such '}sampling`)

  const cause = silent ? `the ${silent} does not state it` : 'the two runtimes have defaults of their own'
  const known = SIDES.filter((side) => side !== silent).map(
    (side) => `the ${side} has ${show(stated[side].sampling!) || 'none'}`,
  )
  return { note: `not compared: sampling, since ${cause}. By default ${known.join('; ')}` }
}

const FOR_APP = `${GENERATION_CONFIG} and callOptions`
const PLACES: Record<string, string> = {
  'llama-server': "llama-server's flags, extraBody, and general.sampling in the GGUF",
  Ollama: 'PARAMETER in the Modelfile, and extraBody',
}
const placeOf = (source: string | undefined): string =>
  source === undefined ? FOR_APP : Object.hasOwn(PLACES, source) ? PLACES[source]! : printable(source)

function show(settings: Sampling, names: string[] = Object.keys(settings)): string {
  const shown = names.flatMap((name) =>
    Object.hasOwn(settings, name) ? printable(`${name} ${JSON.stringify(settings[name])}`, 60) : [],
  )
  return shown.length > 0 || names.length === 0 ? shown.join(', ') : `no ${listNames(names)}`
}

function compareDecoding(stated: BySide<OutputSettings>): Difference | undefined {
  const { reference, candidate } = stated
  if (!reference.decoding || !candidate.decoding) return undefined
  const inBoth = new Set(reference.decoding.filter((step) => candidate.decoding!.includes(step)))
  const details = SIDES.flatMap((side) =>
    stated[side].decoding!.flatMap((step) =>
      inBoth.has(step) ? [] : `only the ${side}'s reply ${printable(step, 100)}`,
    ),
  )
  if (details.length === 0) return undefined
  return {
    setting: 'decoding',
    what: 'makes another text of the same tokens',
    details: firstOf(details, (first) => first),
  }
}

function compareLengths({ reference, candidate }: BySide<OutputSettings>): SettingFinding | undefined {
  const [ours, theirs] = [candidate.maxNewTokens, reference.maxNewTokens]
  if (ours === undefined || ours === theirs) return undefined
  const at = (count: number | null): string => (count ? `after ${plural(count, 'token')}` : "at its runtime's default")
  // An app's own limit takes the place of the one in its files.
  if (theirs !== undefined && candidate.source === reference.source) {
    const what = `cuts a reply ${at(ours)}, and the reference ${at(theirs)}`
    const details = [`See max_new_tokens in ${printable(candidate.source ?? 'callOptions')}`]
    return { setting: 'maxNewTokens', what, details }
  }
  const other = theirs ? at(theirs) : 'states no such limit'
  return ours ? { note: `the candidate cuts a reply ${at(ours)}, and the reference ${other}` } : undefined
}
