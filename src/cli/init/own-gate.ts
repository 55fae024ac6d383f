// The gate that fits a user's two models. Both are opened and the cases are read, so what is wrong shows before a file is written.
import { readFile } from 'node:fs/promises'
import { basename } from 'node:path'
import type { Abilities, Backend } from '../../backends/backend.ts'
import { requestFor } from '../../backends/device.ts'
import { openBackend } from '../../backends/open.ts'
import { GateInputError } from '../../base/errors.ts'
import { given } from '../../base/options.ts'
import { plural } from '../../base/text.ts'
import { differenceLine } from '../../formats/diff/difference.ts'
import { showPath } from '../../formats/files.ts'
import { readText } from '../../formats/text-file.ts'
import { loadCases } from '../../gates/agreement/cases.ts'
import { compareFiles } from '../../gates/agreement/file-causes.ts'
import { type AgreementInputs, checkAgreementOptions } from '../../gates/agreement/options.ts'
import type { Preset } from '../../tasks/presets.ts'
import { type BackendCall, backendForModel, refuseUnhonoured } from '../model-backend.ts'
import { presetFor } from './preset.ts'
import { SAMPLE_CASES } from './sample-cases.ts'
import { type GivenCases, isPlainText, taskFor, type InitTask } from './task.ts'

export interface GateWish extends GivenCases {
  reference: string
  candidate: string
  queries?: string | undefined
  tokenizer?: string | undefined
  task?: InitTask | undefined
  preset?: Preset | undefined
}

export interface OwnGate {
  reference: BackendCall
  candidate: BackendCall
  task: InitTask
  preset: Preset
  why: { task: string; preset: string }
  /** As the gate's options have them. With `texts`, `cases` is the file of the texts. */
  inputs: GivenCases & { queries?: string | undefined }
  /** In the place of `inputs.cases`, when the user gave none. */
  samples?: readonly (object | string)[] | undefined
  count: number
  /** What the gate will not read of the cases, and may not see of the models. */
  notes: string[]
}

/** A blank line ends a text. The gate that is written splits its file in the same way. */
export const BLANK_LINE = /\s*(?:\n\s*\n|\r\r)\s*/

export async function fitGate(wish: GateWish, signal: AbortSignal): Promise<OwnGate> {
  const { cases, columns, options, expectedAs, queries, tokenizer } = wish
  const reference = backendForModel(wish.reference, { tokenizer }, process.env.MODEL_GATES_REFERENCE_KEY)
  const candidate = backendForModel(wish.candidate, { tokenizer }, process.env.MODEL_GATES_CANDIDATE_KEY)
  refuseUnhonoured({ tokenizer }, reference, candidate)
  const abilities = await abilitiesOf(reference.backend, signal)
  const { task, why } = await taskFor([abilities, await abilitiesOf(candidate.backend, signal)], wish)
  const limits = wish.preset
    ? { preset: wish.preset, why: 'you asked for it' }
    : await presetFor(reference.call, candidate.call, signal)

  if (cases && isPlainText(cases) && task !== 'texts')
    throw new GateInputError(
      `model-gates init: the task ${task} reads cases from CSV, TSV, JSON, JSON Lines or Parquet. Save ${showPath(cases)} as a CSV file with the header "text".`,
    )
  const samples = cases ? undefined : samplesFor(task, abilities)
  const inputs = given({ cases, columns, options, expectedAs, queries })
  const rows =
    task === 'texts'
      ? { cases: undefined, texts: samples ?? (await textsIn(cases!)) }
      : { task, cases: cases ?? samples }
  const gate = given({ ...inputs, ...rows }) as AgreementInputs
  const sides = { reference: reference.backend, candidate: candidate.backend }
  const checked = checkAgreementOptions({ ...gate, ...sides, limits: { preset: limits.preset } })
  const loaded = await loadCases(checked.task, gate, async () => abilities)
  return {
    reference: named(reference.call, candidate.call),
    candidate: named(candidate.call, reference.call),
    task,
    preset: limits.preset,
    why: { task: why, preset: limits.why },
    inputs,
    samples,
    count: loaded.cases.filter(({ role }) => role !== 'query').length,
    notes: [...loaded.notes, ...fileNotes(await compareFiles(sides, signal))],
  }
}

/** A report calls a model by its file's name, which may be the other's too. */
function named(call: BackendCall, other: BackendCall): BackendCall {
  const [own, theirs] = [call.options.model, other.options.model]
  const isAlike = own !== theirs && basename(own) === basename(theirs)
  return isAlike ? { ...call, options: { ...call.options, name: own } } : call
}

/** A gate sees a changed setting only through a case that reaches it, as a long text does a shorter length. */
function fileNotes(found: Awaited<ReturnType<typeof compareFiles>>): string[] {
  if (!found || 'failure' in found) return found ? [found.failure] : []
  const { differences } = found
  if (differences.length === 0) return []
  const count = plural(differences.length, 'difference')
  return [
    `the model files have ${count} beyond quantization, and the gate is red only if a case shows one. model-gates diff lists them`,
    ...differences.slice(0, 3).map(differenceLine),
  ]
}

/** Closed again, since two large models may not fit together: only its facts and the names of its abilities are of use. */
async function abilitiesOf(backend: Backend, signal: AbortSignal): Promise<Abilities> {
  const abilities = await openBackend(backend, { device: requestFor('cpu'), signal })
  await abilities.close?.()
  return abilities
}

function samplesFor(task: InitTask, { vision, labels }: Abilities): OwnGate['samples'] {
  const samples = task === 'classify' && vision && labels ? undefined : SAMPLE_CASES[task]
  if (samples || task === 'run') return samples
  throw new GateInputError(
    `model-gates init: the task ${task} needs your cases. Give a folder of ${task === 'transcribe' ? 'audio files' : 'images'} after the two models.`,
  )
}

async function textsIn(path: string): Promise<string[]> {
  if (!isPlainText(path))
    throw new GateInputError(
      'model-gates init: these models are compared on plain text. Give a .txt file with a blank line between texts, or cases that have options.',
    )
  const text = await readText(path)
  // The gate that is written reads it with readFileSync.
  if (text.trim() !== (await readFile(path, 'utf8')).trim())
    throw new GateInputError(`model-gates init: save ${showPath(path)} as UTF-8`)
  if (!text.trim()) throw new GateInputError(`${showPath(path)} holds no text`)
  return text.trim().split(BLANK_LINE)
}
