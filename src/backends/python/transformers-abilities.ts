import { sum } from '../../base/statistics.ts'
import type { Image } from '../answers.ts'
import type { Abilities, OpenContext } from '../backend.ts'
import { noGpuError } from '../device.ts'
import { classifierHead, configLabels, type Texts } from '../heads/classifier.ts'
import { zeroShotHead } from '../heads/embedder.ts'
import { answerByReplies, type Asked, classifyByReply, type Weighing } from '../heads/language-model.ts'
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
    const inPairs = Object.keys(id2label).length <= 1
    const logitsOf = (texts: Texts[]): Promise<number[][]> =>
      worker.call('class_logits', [texts.map(([text]) => text), inPairs ? texts.map(([, pair]) => pair) : null])
    return {
      ...abilities,
      embed: undefined,
      ...classifierHead(logitsOf, { labels, count: Math.max(1, Object.keys(id2label).length) }),
    }
  }
  return { ...abilities, ...zeroShotHead(async (texts) => abilities.embed!(texts), scale) }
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
