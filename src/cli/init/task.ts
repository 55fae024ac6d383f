// Which task fits two models and their cases.
import { type AbilityName, has } from '../../backends/abilities.ts'
import type { Abilities } from '../../backends/backend.ts'
import { isRefusal } from '../../backends/onnx/refusing.ts'
import { GateInputError } from '../../base/errors.ts'
import { lacksOptions, readChoices, type ReadOwn } from '../../formats/cases/choices.ts'
import { type CaseSettings, readCases } from '../../formats/manifest.ts'
import type { AgreementInputs } from '../../gates/agreement/options.ts'

/** `texts` is forced text, which a gate gets by that option and not by `task`. */
export type InitTask = keyof typeof FITS

export interface GivenCases extends CaseSettings {
  cases?: string | undefined
}

interface Fit {
  /** Completes "both models …". */
  does: string
  /** Any one of these will do. */
  needs: AbilityName[]
}

/** The first that both models can do is the nearest to what users get. */
const FITS = {
  transcribe: { does: 'transcribe speech', needs: ['transcribe'] },
  detect: { does: 'detect objects', needs: ['detect'] },
  tag: { does: 'tag spans of text', needs: ['tag'] },
  rank: { does: 'rank documents', needs: ['rank'] },
  chat: { does: 'chat', needs: ['chat'] },
  texts: { does: 'score text token by token', needs: ['scoreTokens', 'topTokens'] },
  embed: { does: 'embed text', needs: ['embed'] },
  classify: { does: 'classify', needs: ['classify'] },
  run: { does: 'take and give tensors', needs: ['run'] },
} satisfies Partial<Record<NonNullable<AgreementInputs['task']> | 'texts', Fit>>

export const TASK_NAMES = Object.keys(FITS) as InitTask[]

export const isPlainText = (path: string): boolean => /\.(txt|md)$/i.test(path)

const tasksOf = (model: Abilities): InitTask[] =>
  TASK_NAMES.filter((task) => FITS[task].needs.some((name) => has(model, name) && !isRefusal(model[name])))

const lacksTokenizer = (model: Abilities): boolean =>
  !has(model, 'tokenize') && (model.inputPorts ?? []).some(({ name }) => name.includes('input_ids'))

const NO_TOKENIZER = 'A graph reads token ids, and has no tokenizer.json beside it. Name one with --tokenizer.'

export async function taskFor(
  models: [reference: Abilities, candidate: Abilities],
  given: GivenCases & { task?: InitTask | undefined },
): Promise<{ task: InitTask; why: string }> {
  const [ofReference, ofCandidate] = [tasksOf(models[0]), tasksOf(models[1])]
  const shared = ofReference.filter((task) => ofCandidate.includes(task))
  const refuse = (cause: string): GateInputError =>
    new GateInputError(
      [
        `model-gates init: ${cause}.`,
        `  The reference's tasks: ${ofReference.join(', ')}`,
        `  The candidate's tasks: ${ofCandidate.join(', ')}`,
        ...(models.some(lacksTokenizer) ? [`  ${NO_TOKENIZER}`] : []),
      ].join('\n'),
    )
  if (given.task) {
    if (shared.includes(given.task)) return { task: given.task, why: 'you asked for it' }
    throw refuse(`--task ${given.task} does not fit both models`)
  }
  const [task] = shared
  if (!task) throw refuse('the two models share no task')
  // Every graph has `run`, and nearly every model can be made to choose, so sharing those says little.
  if (task !== 'texts' && (task !== ofReference[0] || task !== ofCandidate[0]))
    throw refuse('the two models do not do the same job. To compare them all the same, give --task')
  if (models.some(lacksTokenizer))
    throw refuse('the models cannot be given text. To compare bare tensors, give --task run')

  const { cases } = given
  if (cases && isPlainText(cases) && shared.includes('texts')) return { task: 'texts', why: 'the cases are plain text' }
  if (task !== 'classify' && shared.includes('classify') && (await haveOptions(given)))
    return { task: 'classify', why: 'the cases have options to choose from' }
  return { task, why: `both models ${FITS[task].does}` }
}

const OPTIONS_ALONE: ReadOwn<{ hasOptions: boolean }> = {
  roles: readChoices.roles,
  read: (rows) => rows.map((row) => ({ hasOptions: !lacksOptions(row) })),
}

async function haveOptions({ cases, columns, options }: GivenCases): Promise<boolean> {
  if (options !== undefined || !cases) return options !== undefined
  // What is no classifier's file is read by the other task, which says what is wrong with it.
  const read = await readCases(cases, { columns, readCase: OPTIONS_ALONE }).catch(() => undefined)
  return read?.cases.some(({ hasOptions }) => hasOptions) ?? false
}
