import { question } from '../../../../src/core.ts'
import { optionsOf, toAnswer } from '../../../../src/backends/questions.ts'
import { stateText } from '../../../../src/backends/state.ts'

export const scenario = {
  name: 'ticket',
  state: 'A message of some length. '.repeat(20),
  questions: {
    refund: question.noul('Refund?'),
    team: question.choice('Team?', { billing: null, sales: null }),
    urgency: question.score('Urgency?', ['low', 'high']),
  },
}

export const countWords = (state) => stateText(state).split(/\s+/).length

/**
 * A backend with only `answer`, for figures that a real one cannot be made to give. The first option has the
 * probability `first(request, question, name)`, and `change` may then edit the reply.
 */
export function scripted({ first = () => 0.8, change = () => {}, ...abilities }: any = {}) {
  const answer = (request) => {
    const entries = Object.entries<any>(request.questions)
    const documentTokens = countWords(request.state)
    const answers = entries.map(([name, one]) => {
      const top = first(request, one, name)
      return [
        name,
        toAnswer(
          one,
          optionsOf(one).map((_, at, all) => (at === 0 ? top : (1 - top) / (all.length - 1))),
        ),
      ]
    })
    const reply = {
      answers: Object.fromEntries(answers),
      documentTokens,
      evaluatedTokens: documentTokens * (request.mode === 'shared' ? 1 : entries.length) + 5 * entries.length,
    }
    change(reply, request)
    return reply
  }
  return { name: 'scripted', open: () => ({ answer, ...abilities }) }
}

/** Shared answers of these types differ from the sequential ones by these amounts. */
export const drifting = (drift, from = 0.8) =>
  scripted({ first: ({ mode }, { type }) => from + (mode === 'shared' ? (drift[type] ?? 0) : 0) })

export const changingShared = (change) => scripted({ change: (reply, { mode }) => mode === 'shared' && change(reply) })
