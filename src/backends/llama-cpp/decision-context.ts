import type { ChatWrapper, DecisionAnswer, DecisionQuestion, LlamaDecisionContext } from 'node-llama-cpp'
import { DoesNotFitError, messageOf } from '../../base/errors.ts'
import { formatCount } from '../../base/text.ts'
import type { Answer, Question } from '../answers.ts'
import { questionsOf } from '../heads/language-model.ts'
import { optionsOf, toAnswer } from '../questions.ts'
import { stateText } from '../state.ts'
import type { Engine } from './engine.ts'
import { DEFAULT_BRANCHES } from './options.ts'
import type { Answerer } from './prefix-reuse.ts'
import { importLlamaCpp } from './runtime.ts'

/** Room for the chat template and the wording that the decision context adds. */
const FRAME_TOKENS = 512

/** Answers through node-llama-cpp's own `createDecisionContext()`, with its prompts and its cache. */
export function decisionAnswers(engine: Engine): Answerer {
  const { model, batchSize, threads, signal } = engine
  let chatWrapper: ChatWrapper | undefined
  const create = async (tokens: number, parallelQuestions: number): Promise<LlamaDecisionContext> => {
    // This is its default, found once: the search takes longer than a short question.
    chatWrapper ??= (await importLlamaCpp()).resolveChatWrapper(model)
    const contextSize = Math.min(engine.cellsFor(tokens), engine.contextSize)
    return model.createDecisionContext({ contextSize, batchSize, threads, parallelQuestions, chatWrapper })
  }
  let shared: LlamaDecisionContext | undefined

  return {
    async answer(request) {
      const { state, mode } = request
      const entries = questionsOf(request)
      const document = stateText(state)
      const documentTokens = model.tokenize(document).length
      engine.refuseOverflow(documentTokens, 'the document')
      const longest = Math.max(...entries.map(([, one]) => model.tokenize(JSON.stringify(one)).length))
      const tokens = Math.min(documentTokens + longest + FRAME_TOKENS, engine.contextSize)

      const answers: [string, Answer][] = []
      let evaluatedTokens = 0
      const decide = async (context: LlamaDecisionContext, some: typeof entries): Promise<void> => {
        const asked = Object.fromEntries(some.map(([name, question]) => [name, toDecision(question)]))
        const reply = await context.decideWithMeta(document, asked, { signal }).catch((error: unknown) => {
          if (!messageOf(error).includes('context size is too small')) throw error
          throw new DoesNotFitError(
            `the prompt needs more than the ${formatCount(context.contextSize)} tokens that fit`,
          )
        })
        evaluatedTokens += reply.tokenUsage.input + reply.tokenUsage.output
        for (const [name, question] of some) answers.push([name, fromDecision(question, reply.answers[name]!)])
      }

      if (mode === 'shared') {
        if (!shared || shared.disposed || shared.contextSize < tokens) {
          await shared?.dispose()
          shared = await create(tokens, engine.settings.branchBatchSize ?? DEFAULT_BRANCHES)
        }
        await decide(shared, entries)
      } else {
        // A context reuses what it last evaluated, so only a new one is a fresh start.
        for (const entry of entries) {
          const context = await create(tokens, 1)
          await decide(context, [entry]).finally(() => context.dispose())
        }
      }
      return { answers: Object.fromEntries(answers), documentTokens, evaluatedTokens }
    },
  }
}

function toDecision(question: Question): DecisionQuestion {
  const instruction = question.instructions
  if (question.type === 'noul') return { type: 'noul', instruction }
  if (question.type === 'choice') return { type: 'choice', instruction, criteria: question.criteria }
  return { type: 'score', instruction, criteria: optionsOf(question).map(({ label }) => label) }
}

function fromDecision(question: Question, decided: DecisionAnswer<DecisionQuestion>): Answer {
  if (decided.type === 'noul') return toAnswer(question, [decided.value, 1 - decided.value])
  if (decided.type === 'score') return toAnswer(question, decided.probabilities)
  const { choice, confidence, probabilities } = decided
  return { type: 'choice', choice, confidence, probabilities }
}
