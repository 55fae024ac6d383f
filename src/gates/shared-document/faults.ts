import type { AnswerReply, AnswerRequest } from '../../backends/answers.ts'
import { toAnswer } from '../../backends/questions.ts'
import { kind } from '../../kinds/distribution/index.ts'
import { inOrderOf } from '../../kinds/distribution/shapes.ts'
import { type AnswerRow, keysOf, readAnswer } from '../../tasks/answer.ts'
import type { Planting } from '../engine/strength.ts'
import { Tape } from '../engine/tape.ts'
import type { SharedDocumentOptions } from './options.ts'

type Answers = AnswerReply['answers']
type AnswerFault = (request: AnswerRequest, healthy: Answers) => Answers

/** Each fault goes into the shared mode only: the sequential one is this gate's reference. */
export function plantInSharedDocument(options: SharedDocumentOptions): Planting<SharedDocumentOptions> {
  const tape = new Tape(options.backend)

  const fault = (name: string, change: AnswerFault): Planting<SharedDocumentOptions>['faults'][number] => {
    let changed = false
    const backend = tape.replaying((healthy) => ({
      async answer(request) {
        const reply = await healthy.answer!(request)
        if (request.mode !== 'shared') return reply
        const answers = change(request, reply.answers)
        changed ||= JSON.stringify(answers) !== JSON.stringify(reply.answers)
        return { ...reply, answers }
      },
    }))
    return { name, options: { ...options, backend }, tookEffect: () => changed }
  }

  return {
    options: { ...options, backend: tape.recording() },
    faults: [
      ...Object.keys(kind.faults({})).map((name) => fault(name, inProbabilities(name))),
      // It changes nothing in a gate that never asks about a second document, and that is just how it gets through.
      { ...fault('a stale cache', staleCache()), tookEffect: () => true },
    ],
  }
}

function inProbabilities(fault: string): AnswerFault {
  return ({ questions }, healthy) => {
    const plant = kind.faults({})[fault]!
    const changed = Object.entries(questions).map(([name, question]) => {
      const row = readAnswer(question, healthy[name]) as AnswerRow
      const ordered = inOrderOf(keysOf(question), row) ?? row.values
      const faulty = Array.from(plant({ values: ordered }).values) as number[]
      const same = faulty.every((value, at) => value === ordered[at])
      // The legend and the option mass are not what the fault touches.
      const { legend: _, ...rebuilt } = { legend: undefined, ...toAnswer(question, faulty) }
      return [name, same ? healthy[name] : { ...healthy[name], ...rebuilt }]
    })
    return Object.fromEntries(changed) as Answers
  }
}

// The same questions get the answers of the first document that they were asked about.
function staleCache(): AnswerFault {
  const first = new Map<string, Answers>()
  return ({ questions }, healthy) => {
    const key = JSON.stringify(questions)
    if (!first.has(key)) first.set(key, healthy)
    return first.get(key)!
  }
}
