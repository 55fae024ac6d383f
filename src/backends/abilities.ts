import { isRecord } from '../base/errors.ts'
import { emptyOrListOf, given, is, type Rule, rule } from '../base/options.ts'
import type { Abilities } from './backend.ts'
import { isSpecialTokens } from './special-tokens.ts'

export type AbilityName = Exclude<keyof Abilities, 'close' | 'replayed' | 'unverified'>

interface Ability {
  /** How it is written, for the message that asks for it. */
  signature: string
  /** It is a value, which keeps this rule. Any other is a function. */
  fact?: Rule
  /** What it returns is the model's own output, so a gate can rest on it alone. */
  givesOutputs?: true
  /** Its first argument may have `images`, or each item of that argument. */
  images?: 'one' | 'each'
  /** Its first argument is such a file. */
  file?: 'image' | 'audio'
  /** A recording leaves it out, as with one that only splits a timing. */
  recorded?: false
}

const isDevice = rule(
  "{ kind: 'hardware', 'software' or 'cpu', name }",
  (device) => isRecord(device) && !is.oneOf('hardware', 'software', 'cpu')(device.kind) && !is.text(device.name),
)

const OUTPUT_SETTINGS: Record<string, Rule> = {
  labels: is.listOf(is.text),
  format: is.text,
  cutsLongTexts: is.boolean,
  decoding: emptyOrListOf(is.text),
  sampling: is.object,
  maxNewTokens: (count) => (count === null ? undefined : is.positiveCount(count)),
  source: is.text,
}

const OUTPUT_SETTINGS_SHAPE = `{ ${Object.keys(OUTPUT_SETTINGS).join(', ')} }`

const isOutputSettings = rule(
  OUTPUT_SETTINGS_SHAPE,
  (stated) =>
    isRecord(stated) &&
    Object.entries(given(stated)).every(
      ([name, one]) => Object.hasOwn(OUTPUT_SETTINGS, name) && !OUTPUT_SETTINGS[name]!(one),
    ),
)

/** Every ability. The recorder, the Python worker and the contract take theirs from here. */
export const ABILITIES: Record<AbilityName, Ability> = {
  classify: {
    signature: 'classify({ state, options }), which returns a probability for each option, by key or in order',
    givesOutputs: true,
    images: 'one',
  },
  classifyBatch: {
    signature: 'classifyBatch(inputs), which returns what classify would for each input',
    images: 'each',
  },
  prepare: { signature: 'prepare(input), which tokenises or decodes ahead of classify', recorded: false },
  run: { signature: 'run(feeds), which returns tensors by name', givesOutputs: true },
  embed: { signature: 'embed(texts), which returns { data, dims: [texts.length, width] }', givesOutputs: true },
  rank: { signature: 'rank({ query, documents }), which returns a score for each document', givesOutputs: true },
  tag: { signature: 'tag(text), which returns spans as { label, start, end, score }', givesOutputs: true },
  detect: {
    signature: 'detect(image), which returns { label, score, box: { xmin, ymin, xmax, ymax } } for each object',
    givesOutputs: true,
    file: 'image',
  },
  transcribe: { signature: 'transcribe(audioPath), which returns the text', givesOutputs: true, file: 'audio' },
  inputTokens: { signature: 'inputTokens(input), which returns { sequences, cut, vocabulary }', images: 'one' },
  tokenize: { signature: 'tokenize(text), which returns token ids with no special token added' },
  detokenize: { signature: 'detokenize(tokens), which returns their text' },
  scoreTokens: {
    signature: 'scoreTokens(tokens), which yields a Float32Array of logits after each token',
    givesOutputs: true,
  },
  topTokens: {
    signature: 'topTokens({ tokens, from, count }), which yields { tokens, logits, logSum } after each token',
    givesOutputs: true,
  },
  generate: {
    signature: 'generate({ prompt, answerPrefix, maxTokens }), which decodes greedily and returns { text }',
    givesOutputs: true,
  },
  chat: {
    signature: 'chat(request), which answers an OpenAI chat request with { message, finish_reason }',
    givesOutputs: true,
  },
  chatPrompt: { signature: 'chatPrompt(request), which returns the rendered prompt as { text, tokens }' },
  specialTokens: { signature: 'specialTokens: { bos, addsBos, eos, ends }, as token ids', fact: isSpecialTokens },
  answer: {
    signature: 'answer({ state, questions, mode }), which returns { answers, documentTokens, evaluatedTokens }',
    givesOutputs: true,
    images: 'one',
  },
  splitPrompt: { signature: 'splitPrompt(state, question), which returns the token ids { prefix, suffix, whole }' },
  labels: { signature: "labels, the names of a classifier's classes", fact: is.listOf(is.text) },
  outputSettings: { signature: `outputSettings: ${OUTPUT_SETTINGS_SHAPE}`, fact: isOutputSettings },
  inputPorts: { signature: 'inputPorts, the { name, type, shape } of each input of run', fact: is.listOf(is.object) },
  abilityNotes: { signature: 'abilityNotes, a note by ability', fact: is.object },
  contextSize: { signature: 'contextSize, the most tokens that fit', fact: is.positiveCount },
  vision: { signature: 'vision: true, once classify and answer look at images', fact: is.boolean },
  device: { signature: 'device: { kind, name }, as measured after loading', fact: isDevice },
}

export const ABILITY_NAMES = Object.keys(ABILITIES) as AbilityName[]

export const abilitiesWhere = (test: (ability: Ability) => unknown): AbilityName[] =>
  ABILITY_NAMES.filter((name) => test(ABILITIES[name]))

export const FACT_NAMES = abilitiesWhere(({ fact }) => fact)

/** Newer than the first release, so a backend of that time may have a member of its own by such a name. */
export const LATER_NAMES: readonly AbilityName[] = [
  'rank',
  'tag',
  'detect',
  'transcribe',
  'inputTokens',
  'topTokens',
  'chat',
  'chatPrompt',
  'specialTokens',
  'labels',
  'outputSettings',
  'inputPorts',
  'abilityNotes',
]

export const ruleFor = (name: AbilityName): Rule => ABILITIES[name].fact ?? is.function

/** A member with a later ability's name and another type, such as a process's `rank`, is not that ability. */
export function has(abilities: Abilities, name: AbilityName): boolean {
  const member = abilities[name]
  return LATER_NAMES.includes(name) ? !ruleFor(name)(member) : member !== undefined && member !== false
}

/** Its name in Python and in a recording. */
export const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)

/** The facts among members that go by such names. */
export function factsIn(members: object): Abilities {
  const facts = FACT_NAMES.map((name) => [name, (members as Record<string, unknown>)[snakeCase(name)] ?? undefined])
  return given(Object.fromEntries(facts) as Abilities)
}
