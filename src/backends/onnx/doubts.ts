// What users of a text encoder can get, and a gate's own calls would not show.
import { isDeepStrictEqual } from 'node:util'
import { isRecord } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import type { Abilities } from '../backend.ts'
import type { Tokenizer } from '../tokenizer.ts'
import { fixedSize } from './graph.ts'
import { feedsFor, type TokenFeeder } from './token-feeds.ts'

/** A gate sends one text a call, with no padding, so it would pass an export whose trace left the mask out. */
export async function ignoredMask(feeder: TokenFeeder, ids: number[]): Promise<string | false> {
  const { graph, output } = feeder
  const mask = graph.inputs.find(({ name }) => /mask/.test(name))?.name
  if (!mask) return false
  try {
    const batch = Array.from({ length: fixedSize(feeder.ids, 0) ?? 1 }, () => ({ ids }))
    const feeds = feedsFor(feeder, batch)
    const { data, dims } = feeds[mask]!
    const hidden = { dims, data: Array.from(data as number[], (_, at) => Number(at % dims[1]! === 0)) }
    const outputs = [await graph.run(feeds, [output]), await graph.run({ ...feeds, [mask]: hidden }, [output])]
    return (
      isDeepStrictEqual(outputs[0]![output]!.data, outputs[1]![output]!.data) &&
      `its output does not depend on its ${printable(mask)}, so padding may change it. Gate it with padTo or batchSize`
    )
  } catch {
    // A graph that cannot be fed says why at its first case.
    return false
  }
}

/** Transformers in Python rebuilds a BERT tokenizer from its config, and other runtimes read tokenizer.json. */
export function disputedCase({ config, lowercases }: Tokenizer): string | false {
  return (
    lowercases !== undefined &&
    config.do_lower_case === !lowercases &&
    `tokenizer_config.json has do_lower_case ${!lowercases}, and tokenizer.json, which was followed, the opposite`
  )
}

/** A CrossEncoder of Sentence Transformers applies this to the graph's scores. */
export function namedActivation(config: Record<string, unknown>): string | false {
  const { sentence_transformers: own, sbert_ce_default_activation_function: older } = config
  const named = (isRecord(own) && own.activation_fn) || older
  const name = typeof named === 'string' ? named.split('.').at(-1)! : 'Identity'
  return name !== 'Identity' && `the scores are the logits, before the ${printable(name)} that its files name`
}

/** Adds each ability's doubts to its note. */
export function noting(abilities: Abilities, doubts: Record<string, (string | false)[]>): Abilities {
  const notes = { ...abilities.abilityNotes }
  for (const [ability, found] of Object.entries(doubts)) {
    const note = [notes[ability], ...found].filter(Boolean).join('; ')
    if (note) notes[ability] = note
  }
  return Object.keys(notes).length > 0 ? { ...abilities, abilityNotes: notes } : abilities
}
