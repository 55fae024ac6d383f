import { approved } from '../backends/approved/index.ts'
import type { Backend } from '../backends/backend.ts'
import { isEntry } from '../backends/browser/options.ts'
import type { DeviceName } from '../backends/device.ts'
import { GateInputError } from '../base/errors.ts'
import { given, is } from '../base/options.ts'
import { readText } from '../formats/text-file.ts'
import { type AgreementInputs, INPUT_RULES, NAMED_TASKS } from '../gates/agreement/options.ts'
import { SKIPS } from '../gates/agreement/skips.ts'
import { CHAT_METHODS } from '../kinds/chat/answered.ts'
import { MAX_OWN_OPTIONS } from '../tasks/classify.ts'
import { parseColumns, parseNumbers, parseOptions } from './case-flags.ts'
import { type Flag, type FlagValues, numberFlag } from './command.ts'
import { backendForModel, DEVICE_FLAG, refuseUnhonoured } from './model-backend.ts'

/** The flags that `agree` and `calibrate` share. */
export const INPUT_FLAGS = {
  reference: { value: 'MODEL', required: true, help: 'The model to agree with. Its kind follows from its name' },
  manifest: {
    value: 'FILE',
    help: 'The cases, as JSON Lines, JSON, CSV, TSV or Parquet, or a folder of images or audio',
  },
  cases: { value: 'FILE', help: 'The same as --manifest' },
  task: {
    value: 'NAME',
    rule: INPUT_RULES.task,
    help: `What the models do with the cases: ${Object.keys(NAMED_TASKS).join(', ')} (default classify)`,
  },
  columns: { value: 'PAIRS', help: 'The fields that hold the cases, as in state=review,expected=stars' },
  options: { value: 'KEYS|FILE', help: "For cases that list none, as in neg,pos (default: the reference's labels)" },
  'expected-as': {
    value: 'key|position',
    rule: INPUT_RULES.expectedAs,
    help: 'How to read an expected number that could be either',
  },
  queries: { value: 'FILE', help: 'With --task embed: texts that search the cases' },
  k: numberFlag('N', is.positiveCount, 'How many of the best documents an overlap counts (default 10)'),
  'no-normalize': { help: 'With --task transcribe: case and punctuation count too' },
  seed: numberFlag('N', is.count, 'With --task run and no cases: the seed of the inputs that are made up (default 1)'),
  count: { value: 'N', as: 'number', help: 'How many such inputs (default 8)' },
  dimensions: { value: 'PAIRS', help: 'Their sizes, as in batch_size=1,sequence_length=16:128' },
  ranges: { value: 'PAIRS', help: 'Their least and greatest values, as in input_ids=0:999' },
  texts: { value: 'FILES', as: 'list', help: 'In place of --manifest: text files to compare at every position' },
  'top-tokens': numberFlag(
    'N',
    is.positiveCount,
    'With --texts: compare only the N likeliest tokens, such as 256. Faster, and the KL is a lower bound',
  ),
  method: {
    value: CHAT_METHODS.join('|'),
    rule: INPUT_RULES.method,
    help: 'With --task chat: how the replies are judged (default: the first that both sides can do)',
  },
  'max-tokens': numberFlag('N', is.positiveCount, 'With --task chat: for a case that has no max_tokens (default 64)'),
  'accept-changes': {
    value: 'NAMES',
    as: 'list',
    rule: INPUT_RULES.acceptChanges,
    help: 'With --texts or --task chat: the settings that may differ, of bos, eos, chatTemplate, sampling, maxNewTokens and decoding',
  },
  tokenizer: { value: 'PATH', help: 'A tokenizer.json or its folder (default: beside the model)' },
  length: numberFlag(
    'N',
    is.positiveCount,
    "A case with more tokens is skipped (default 128 to classify; else, or with --truncate, the model's limit)",
  ),
  truncate: { help: 'Cut a case that is too long, in place of skipping it' },
  'max-options': numberFlag(
    'N',
    is.positiveCount,
    'A case with more options is skipped (default 8, of those that it lists itself)',
  ),
  'max-skip-rate': numberFlag('X', is.fraction, 'The share of cases that may be skipped (default 0.5)'),
  device: { ...DEVICE_FLAG, help: `Where the candidate runs: ${DEVICE_FLAG.help}` },
  browser: { help: 'Run an ONNX candidate in headless Chromium: on WASM, or with --device gpu on WebGPU' },
  'browser-entry': {
    value: 'IMPORT',
    rule: isEntry,
    help: 'The same, with the import that the app uses, such as onnxruntime-web/webgpu',
  },
  'compute-units': { value: 'all|cpu-ane', rule: is.oneOf('all', 'cpu-ane'), help: 'Where Core ML models may run' },
  preprocess: { value: 'FILE', help: 'A Python file that defines preprocess(), for a Core ML model' },
} as const satisfies Record<string, Flag>

type InputFlags = FlagValues<typeof INPUT_FLAGS>

const [USUAL_LENGTH, USUAL_MOST_OPTIONS] = [128, 8]

const classifies = ({ task = 'classify', texts }: InputFlags): boolean => task === 'classify' && !texts

// Cutting at 128 tokens would not be what production does.
const lengthOf = (flags: InputFlags): number | undefined =>
  flags.length ?? (classifies(flags) && !flags.truncate ? USUAL_LENGTH : undefined)

export async function readInputs(where: string, flags: InputFlags): Promise<AgreementInputs> {
  const { manifest, cases = manifest, texts, columns, options, 'max-options': maxOptions } = flags
  if (manifest && flags.cases) throw new GateInputError(`${where}: --cases is the same as --manifest. Give one.`)
  if (cases ? texts : !texts && flags.task !== 'run')
    throw new GateInputError(`${where}: give either --manifest or --texts`)
  if (texts && maxOptions !== undefined) throw new GateInputError(`${where}: --max-options does not apply to --texts`)
  const inputs = {
    task: flags.task as AgreementInputs['task'],
    cases,
    columns: columns ? parseColumns(where, columns) : undefined,
    options: options && parseOptions(options),
    expectedAs: flags['expected-as'] as AgreementInputs['expectedAs'],
    queries: flags.queries,
    k: flags.k,
    normalize: flags['no-normalize'] ? false : undefined,
    truncate: flags.truncate,
    seed: flags.seed,
    count: flags.count,
    dimensions: parseNumbers(`${where}: --dimensions`, flags.dimensions),
    ranges: parseNumbers(`${where}: --ranges`, flags.ranges),
    topTokens: flags['top-tokens'],
    method: flags.method as AgreementInputs['method'],
    maxTokens: flags['max-tokens'],
    acceptChanges: flags['accept-changes'] as AgreementInputs['acceptChanges'],
    maxOptions,
    [MAX_OWN_OPTIONS]: USUAL_MOST_OPTIONS,
    maxSkipRate: flags['max-skip-rate'],
  }
  if (!texts) return inputs

  // A checkout on Windows must give the same tokens.
  const read = async (path: string): Promise<[string, string]> => [
    path,
    (await readText(path)).replaceAll('\r\n', '\n'),
  ]
  return { ...inputs, texts: Object.fromEntries(await Promise.all(texts.map(read))) }
}

/** A skip's reason, with the flag that caused it. A model's own limit is no flag's doing. */
export function withCause(reason: string, flags: InputFlags): string {
  const named = (flag: 'length' | 'max-options', value: number): string =>
    `${reason} (--${flag} ${flags[flag] === undefined ? `is ${value} by default` : value})`
  if (SKIPS.options.test(reason)) return named('max-options', flags['max-options'] ?? USUAL_MOST_OPTIONS)
  if (!SKIPS.length.test(reason) || (flags.texts && !flags.length)) return reason
  const length = lengthOf(flags)
  return length === undefined ? `${reason} (--truncate cuts it)` : named('length', length)
}

/** The reference, which stays on the CPU, and the candidates. */
export function backendsFor(
  flags: InputFlags & { update?: boolean | undefined },
  candidates: string[],
): { reference: Backend; candidates: Backend[] } {
  const { tokenizer, preprocess, 'compute-units': units } = flags
  const shared = {
    tokenizer,
    preprocess,
    'compute-units': units,
    contextSize: lengthOf(flags),
  }
  const place = {
    device: flags.device as DeviceName | undefined,
    browser: flags.browser,
    'browser-entry': flags['browser-entry'],
  }
  const isApproved = /^(?!https?:).*\.jsonl$/is.test(flags.reference)
  if (flags.update && !isApproved)
    throw new GateInputError('--update needs a .jsonl file of approved answers as --reference')
  const reference = isApproved
    ? { backend: approved(flags.reference, { update: flags.update === true }), honours: [] }
    : backendForModel(flags.reference, shared, process.env.MODEL_GATES_REFERENCE_KEY)
  const others = candidates.map((model) =>
    backendForModel(model, { ...shared, ...place }, process.env.MODEL_GATES_CANDIDATE_KEY),
  )
  refuseUnhonoured(shared, reference, ...others)
  const [placing] = Object.keys(given(place))
  if (placing && others.length === 0) throw new GateInputError(`--${placing} applies to a candidate, and none is given`)
  for (const other of others) refuseUnhonoured(place, other)
  return { reference: reference.backend, candidates: others.map(({ backend }) => backend) }
}
