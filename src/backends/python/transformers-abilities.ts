import { sum } from '../../base/statistics.ts'
import { abilitiesWhere } from '../abilities.ts'
import type { Image } from '../answers.ts'
import type { Abilities, OpenContext } from '../backend.ts'
import { noGpuError } from '../device.ts'
import { defaultsIn } from '../generation-config.ts'
import {
  chooseByLabel,
  type Classes,
  classifierHead,
  classifying,
  configLabels,
  labelsOf,
  textsOf,
} from '../heads/classifier.ts'
import { zeroShotHead } from '../heads/embedder.ts'
import { answerByReplies, type Asked, classifyByReply, type Weighing } from '../heads/language-model.ts'
import { taggerHead } from '../heads/tagger.ts'
import { onlyImage } from '../image-bytes.ts'
import { UNUSED_PROMPTS, WITHOUT_QUERIES } from '../role-prompts.ts'
import { camelCaseKeys, imagesArgument, openWorker, readyWorker } from './abilities.ts'
import { inUtf16 } from './code-points.ts'
import { chatAbilities } from './transformers-chat.ts'
import { type Settings, type TransformersTask, unusedOptions } from './transformers-options.ts'
import type { Worker, WorkerOptions } from './worker.ts'

/** What the worker says of the model that it loaded. */
interface ModelDescription {
  task: TransformersTask
  generates: boolean
  id2label: object
  problemType?: string
  rankNotes: string[]
  hasRolePrompts: boolean
  hasTemplate: boolean
  /** A language model's generation_config.json, as Transformers read it. */
  generation: Record<string, unknown>
}

/** The worker runs the model. Prompts and the reading of options stay here, shared with every other backend. */
export async function openTransformers(
  name: string,
  launch: WorkerOptions & { options: object },
  settings: Settings,
  context: OpenContext,
): Promise<Abilities> {
  const { worker, abilities: own } = await openWorker(name, readyWorker('transformers'), launch, context)
  try {
    if (!own.device) throw noGpuError(context.device, 'PyTorch finds none (it runs on CUDA and Metal only)')
    const description = camelCaseKeys<ModelDescription>(await worker.call('describe'))
    const unused = unusedOptions(settings, description)
    const abilities = { ...own, ...headOf(worker, own, description, settings) }
    const notes = abilitiesWhere(({ givesOutputs }) => givesOutputs).flatMap((ability) => {
      const said = [abilities.abilityNotes?.[ability] ?? [], ability === 'rank' ? description.rankNotes : [], unused]
      return abilities[ability] && said.flat().length > 0 ? [[ability, said.flat().join('; ')]] : []
    })
    if (description.hasRolePrompts) notes.push([WITHOUT_QUERIES, UNUSED_PROMPTS])
    const abilityNotes = { ...abilities.abilityNotes, ...Object.fromEntries(notes) }
    return { ...abilities, ...(Object.keys(abilityNotes).length > 0 && { abilityNotes }) }
  } catch (error) {
    await worker.close()
    throw error
  }
}

function headOf(worker: Worker, own: Abilities, description: ModelDescription, settings: Settings): Abilities {
  const { task, id2label, problemType } = description
  const classes: Classes = {
    labels: settings.labels ?? configLabels({ id2label }),
    count: Math.max(1, Object.keys(id2label).length),
    problemType,
  }
  const inPairs = task === 'classifier' && classes.count === 1
  const inputTokens: Abilities['inputTokens'] = (input, role) =>
    worker.call('fed_tokens', [textsOf(input, inPairs), role ?? null])

  switch (task) {
    case 'classifier':
      return { inputTokens, ...classifierHead((texts) => worker.call('class_logits', [texts]), classes) }
    case 'tagger':
      return {
        inputTokens,
        ...taggerHead(async (text) => inUtf16(text, await worker.call('word_logits', [text])), classes),
      }
    case 'embedding':
      return { inputTokens, ...zeroShotHead(async (texts) => own.embed!(texts), settings.scale) }
    case 'image-classifier':
      return imageAbilities(worker, classes)
    case 'language-model':
    case 'vision-language-model':
      return {
        ...languageAbilities(worker),
        ...chatAbilities(worker, description),
        outputSettings: defaultsIn(description.generation),
      }
    default:
      return {}
  }
}

function imageAbilities(worker: Worker, classes: Classes): Abilities {
  const head = classifying(async (inputs) => {
    const rows = await worker.call<number[][]>(
      'image_logits',
      [],
      await imagesArgument(inputs.map(({ images }) => onlyImage(images))),
    )
    return rows.map((row, at) => chooseByLabel(row, classes, inputs[at]!.options))
  })
  return { ...head, ...labelsOf(classes) }
}

function languageAbilities(worker: Worker): Abilities {
  async function weigh(asked: Asked[], shared: boolean, images: Image[] | undefined): Promise<Weighing> {
    const args = [asked[0]!.prefix, asked.map(({ suffix, replies }) => ({ suffix, replies })), shared]
    const reply = await worker.call('weigh_replies', args, await imagesArgument(images))
    const { weights, ...counts } = camelCaseKeys<Omit<Weighing, 'replies'> & { weights: number[][] }>(reply)
    return { replies: weights.map((row) => ({ weights: row, mass: sum(row) })), ...counts }
  }
  return {
    classify: classifyByReply(async (asked, { images }) => (await weigh([asked], false, images)).replies[0]!),
    answer: answerByReplies((asked, { mode, images }) => weigh(asked, mode === 'shared', images)),
  }
}
