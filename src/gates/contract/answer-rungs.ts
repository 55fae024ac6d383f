import type { AnswerReply, AnswerRequest, Question } from '../../backends/answers.ts'
import { isRecord } from '../../base/errors.ts'
import { describeValue, formatCount, listNames, plural, printable } from '../../base/text.ts'
import { sayFlaw } from '../../kinds/flaw.ts'
import { findContradiction, keysOf } from '../../tasks/answer.ts'
import { dependsOnImage, refusesTooLong, repeats, type Subject, wellFormed } from './common-rungs.ts'
import { readProbabilities, readTokens } from './outputs.ts'
import { demand, type Rung, type RungContext } from './rung.ts'
import { words } from './samples.ts'

/** Stricter than the shared-document gate needs: every member that the type `Answer` promises is there. */
function answerValues(name: string, answer: unknown, question: Question): number[] {
  const what = `the answer to ${printable(name)}`
  demand(isRecord(answer), `${what} is ${describeValue(answer)}`)
  demand(answer.type === question.type, `${what} has the type ${describeValue(answer.type)}, not "${question.type}"`)
  const { values } = readProbabilities(`${what}: probabilities`, answer.probabilities, keysOf(question), false)
  const flaw = findContradiction(question, { ...answer, value: undefined, probabilities: values })
  if (flaw) throw new Error(sayFlaw(what, flaw))
  demand(question.type !== 'score' || isRecord(answer.legend), `${what} has no legend`)
  return [...values]
}

const answer: Subject<AnswerRequest> = {
  ability: 'answer',
  inputs: ({ samples }) =>
    samples.answer.flatMap((request) => (['shared', 'sequential'] as const).map((mode) => ({ ...request, mode }))),
  async call(request, { abilities }) {
    const reply: unknown = await abilities.answer({ ...request })
    demand(isRecord(reply) && isRecord(reply.answers), `the result is ${describeValue(reply)} without answers`)
    const { answers } = reply
    const strays = Object.keys(answers).filter((name) => !Object.hasOwn(request.questions, name))
    demand(strays.length === 0, `there are answers to ${listNames(strays)}, which nobody asked`)
    for (const count of ['documentTokens', 'evaluatedTokens']) {
      const value = reply[count]
      demand(Number.isInteger(value) && (value as number) > 0, `${count} is ${describeValue(value)}, not a count`)
    }
    const values = Object.entries(request.questions).flatMap(([name, one]) => answerValues(name, answers[name], one))
    return { values: Float64Array.from(values), scale: 1, exact: '' }
  },
}
const answers = wellFormed(answer)

const firstSample = ({ samples }: RungContext, mode: AnswerRequest['mode']): AnswerRequest => ({
  ...samples.answer[0]!,
  mode,
})

export const ANSWER_RUNGS: Rung[] = [
  answers,
  // A warm cache may round differently from a cold one. The shared-document gate puts a limit on that.
  repeats(
    { ...answer, inputs: ({ samples }) => samples.answer.map((one) => ({ ...one, mode: 'sequential' })) },
    answers,
  ),
  {
    name: 'answer: shared mode evaluates the document once',
    needs: ['answer'],
    restsOn: [answers],
    next: "keep the document's KV cache in shared mode, start afresh for each question in sequential mode, and count the tokens that the runtime evaluates.",
    async check(context) {
      const ask = async (mode: AnswerRequest['mode']): Promise<AnswerReply> =>
        context.abilities.answer(firstSample(context, mode))
      const [shared, sequential] = [await ask('shared'), await ask('sequential')]
      const questions = Object.keys(shared.answers).length
      const found = `${questions} questions on ${plural(shared.documentTokens, 'token')} evaluate ${formatCount(shared.evaluatedTokens)} when shared, and ${formatCount(sequential.evaluatedTokens)} in sequence`
      demand(sequential.evaluatedTokens >= questions * sequential.documentTokens, found)
      demand(shared.evaluatedTokens < sequential.evaluatedTokens, found)
      return found
    },
  },
  refusesTooLong(answers, (tokens, context) =>
    context.abilities.answer({ ...firstSample(context, 'shared'), state: words(tokens) }),
  ),
  dependsOnImage(answer, answers, (context) => firstSample(context, 'shared'), {
    same: 'the same answers',
    different: 'different answers',
    next: 'pass images to the model as part of the document',
  }),
  {
    name: 'splitPrompt: prefix and suffix make the whole',
    needs: ['splitPrompt'],
    preparatory: true,
    next: 'split where no token can span the cut, such as after a line break, and keep the question out of the prefix.',
    async check({ abilities, samples }) {
      const { state, questions } = samples.answer[0]!
      const prefixes = new Set<string>()
      for (const [name, question] of Object.entries(questions)) {
        const split: unknown = await abilities.splitPrompt(state, question)
        demand(isRecord(split), `the result is ${describeValue(split)}, not { prefix, suffix, whole }`)
        const [prefix = [], suffix = [], whole = []] = ['prefix', 'suffix', 'whole'].map((part) =>
          readTokens(part, split[part]),
        )
        demand(prefix.length > 0, `the prefix for ${printable(name)} is empty`)
        demand(
          String([...prefix, ...suffix]) === String(whole),
          `for ${printable(name)}, they are not the whole's tokens`,
        )
        prefixes.add(String(prefix))
      }
      demand(prefixes.size === 1, 'the prefix changes with the question')
      return `${plural(Object.keys(questions).length, 'question')} share one prefix`
    },
  },
]
