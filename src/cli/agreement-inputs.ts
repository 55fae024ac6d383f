import type { Backend } from '../backends/backend.ts'
import type { DeviceName } from '../backends/device.ts'
import { GateInputError } from '../base/errors.ts'
import { is } from '../base/options.ts'
import { readText } from '../formats/text-file.ts'
import { type AgreementInputs, INPUT_RULES, NAMED_TASKS } from '../gates/agreement/options.ts'
import { type Flag, type FlagValues, numberFlag } from './command.ts'
import { backendForModel, DEVICE_FLAG, refuseUnhonoured } from './model-backend.ts'

/** The flags that `agree` and `calibrate` share. */
export const INPUT_FLAGS = {
  reference: { value: 'MODEL', required: true, help: 'The model to agree with. Its kind follows from its name' },
  manifest: { value: 'FILE', help: 'The cases, as JSON Lines' },
  task: {
    value: 'NAME',
    rule: INPUT_RULES.task,
    help: `What the models do with the cases: ${Object.keys(NAMED_TASKS).join(', ')} (default classify)`,
  },
  texts: { value: 'FILES', as: 'list', help: 'In place of --manifest: text files to compare at every position' },
  tokenizer: { value: 'PATH', help: 'A tokenizer.json or its folder (default: beside the model)' },
  length: numberFlag('N', is.positiveCount, 'A case with more tokens is skipped (default 128; none with --texts)'),
  'max-options': numberFlag('N', is.positiveCount, 'A case with more options is skipped (default 8)'),
  'max-skip-rate': numberFlag('X', is.fraction, 'The share of cases that may be skipped (default 0.5)'),
  device: { ...DEVICE_FLAG, help: `Where the candidate runs: ${DEVICE_FLAG.help}` },
  'compute-units': { value: 'all|cpu-ane', rule: is.oneOf('all', 'cpu-ane'), help: 'Where Core ML models may run' },
  preprocess: { value: 'FILE', help: 'A Python file that defines preprocess(), for a Core ML model' },
} as const satisfies Record<string, Flag>

type InputFlags = FlagValues<typeof INPUT_FLAGS>

export async function readInputs(where: string, flags: InputFlags): Promise<AgreementInputs> {
  const { manifest, texts, 'max-options': maxOptions, 'max-skip-rate': maxSkipRate } = flags
  const task = flags.task as AgreementInputs['task']
  const usualMost = (task ?? 'classify') === 'classify' ? 8 : undefined
  if (manifest && !texts) return { task, cases: manifest, maxOptions: maxOptions ?? usualMost, maxSkipRate }
  if (manifest || !texts) throw new GateInputError(`${where}: give either --manifest or --texts`)
  if (maxOptions !== undefined) throw new GateInputError(`${where}: --max-options does not apply to --texts`)

  // A checkout on Windows must give the same tokens.
  const read = async (path: string): Promise<[string, string]> => [
    path,
    (await readText(path)).replaceAll('\r\n', '\n'),
  ]
  return { task, texts: Object.fromEntries(await Promise.all(texts.map(read))), maxSkipRate }
}

/** The reference, which stays on the CPU, and the candidates. */
export function backendsFor(flags: InputFlags, candidates: string[]): { reference: Backend; candidates: Backend[] } {
  const { tokenizer, preprocess, 'compute-units': units } = flags
  const shared = {
    tokenizer,
    preprocess,
    'compute-units': units,
    contextSize: flags.length ?? (flags.texts ? undefined : 128),
  }
  const device = flags.device as DeviceName | undefined
  const reference = backendForModel(flags.reference, shared)
  const others = candidates.map((model) => backendForModel(model, { ...shared, device }))
  refuseUnhonoured(shared, reference, ...others)
  if (device && others.length === 0) throw new GateInputError('--device applies to a candidate, and none is given')
  for (const other of others) refuseUnhonoured({ device }, other)
  return { reference: reference.backend, candidates: others.map(({ backend }) => backend) }
}
