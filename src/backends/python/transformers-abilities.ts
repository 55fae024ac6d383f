import { checkValue, is } from '../../base/options.ts'
import { sum } from '../../base/statistics.ts'
import type { AnswerReply, Image } from '../answers.ts'
import type { Abilities, ClassifyInput, OpenContext } from '../backend.ts'
import { noGpuError } from '../device.ts'
import { chooseByLabel, configLabels } from '../labels.ts'
import { classifyPrompt, type Prompt, questionPrompt } from '../prompts.ts'
import { readQuestions, toAnswer } from '../questions.ts'
import { stateText } from '../state.ts'
import { probabilitiesOf, zeroShot } from '../zero-shot.ts'
import { camelCaseKeys, imagesArgument, openWorker, readyWorker } from './abilities.ts'
import type { Worker, WorkerOptions } from './worker.ts'

/** The worker runs the model. Prompts and the reading of options stay here, shared with every other backend. */
export async function openTransformers(
  name: string,
  launch: WorkerOptions & { options: { scale?: number | undefined; labels?: readonly string[] | undefined } },
  context: OpenContext,
): Promise<Abilities> {
  const { worker, abilities } = await openWorker(name, readyWorker('transformers'), launch, context)
  if (!abilities.device) {
    await worker.close()
    throw noGpuError(context.device, 'PyTorch finds none (it runs on CUDA and Metal only)')
  }
  const { task, id2label } = await worker.call<{ task: string; id2label: object }>('describe')
  if (task === 'language-model') return { ...abilities, ...languageAbilities(worker) }
  const { scale, labels = configLabels({ id2label }) } = launch.options
  if (task === 'classifier') {
    return { ...abilities, embed: undefined, ...classifierAbilities(worker, Object.keys(id2label).length, labels) }
  }
  return { ...abilities, ...zeroShot(async (texts) => abilities.embed!(texts), scale) }
}

function classifierAbilities(worker: Worker, classes: number, labels: readonly string[] | undefined): Abilities {
  const logitsOf = (texts: string[], pairs: string[] | null): Promise<number[][]> =>
    worker.call('class_logits', [texts, pairs])

  async function classifyBatch(inputs: ClassifyInput[]): Promise<number[][]> {
    if (classes > 1) {
      const rows = await logitsOf(
        inputs.map(({ state }) => stateText(state)),
        null,
      )
      return inputs.map(({ options }, at) => chooseByLabel(rows[at]!, labels, options))
    }
    // A classifier with one logit is a cross-encoder: it scores the state beside each option.
    const texts = inputs.flatMap(({ state, options }) => options.map(() => stateText(state)))
    const scores = (
      await logitsOf(
        texts,
        inputs.flatMap(({ options }) => options.map(({ label }) => label)),
      )
    ).flat()
    return inputs.map(({ options }) => probabilitiesOf(scores.splice(0, options.length)))
  }
  return { classifyBatch, classify: async (input) => (await classifyBatch([input]))[0]! }
}

function languageAbilities(worker: Worker): Abilities {
  type Weighed = Omit<AnswerReply, 'answers'> & { weights: number[][] }
  async function weigh(prompts: Prompt[], shared: boolean, images: Image[] | undefined): Promise<Weighed> {
    const questions = prompts.map(({ suffix, replies }) => ({ suffix, replies }))
    const args = [prompts[0]!.prefix, questions, shared]
    return camelCaseKeys(await worker.call('weigh_replies', args, await imagesArgument(images)))
  }

  return {
    async classify(input) {
      const weights = (await weigh([classifyPrompt(input)], false, input.images)).weights[0]!
      return Object.fromEntries(input.options.map(({ key }, at) => [key, weights[at]! / sum(weights)]))
    },
    async answer({ state, images, questions, mode }) {
      checkValue('answer: mode', mode, is.oneOf('shared', 'sequential'))
      const asked = Object.entries(readQuestions('answer', questions))
      const prompts = asked.map(([, question]) => questionPrompt(state, question))
      const { weights, ...counts } = await weigh(prompts, mode === 'shared', images)
      const answers = asked.map(([name, question], at) => [name, toAnswer(question, weights[at]!, sum(weights[at]!))])
      return { answers: Object.fromEntries(answers), ...counts }
    },
  }
}
