import type { AnswerReply, AnswerRequest } from '../../backends/answers.ts'
import { optionsOf, toAnswer } from '../../backends/questions.ts'
import { OUTPUT_FAULTS, type OutputFault, OutputFaults } from '../../kinds/distribution/faults.ts'
import { readRow, type Row } from '../../kinds/distribution/shapes.ts'
import type { Planting } from '../engine/strength.ts'
import { Tape } from '../engine/tape.ts'
import type { SharedDocumentOptions } from './gate.ts'

type Answers = AnswerReply['answers']
type Damage = (request: AnswerRequest, healthy: Answers) => Answers

/** Each fault goes into the shared mode only: the sequential one is this gate's reference. */
export function plantInSharedDocument(options: SharedDocumentOptions): Planting<SharedDocumentOptions> {
  const tape = new Tape(options.backend)

  const fault = (name: string, damage: Damage): Planting<SharedDocumentOptions>['faults'][number] => {
    let changed = false
    const backend = tape.replaying((healthy) => ({
      async answer(request) {
        const reply = await healthy.answer!(request)
        if (request.mode !== 'shared') return reply
        const answers = damage(request, reply.answers)
        changed ||= JSON.stringify(answers) !== JSON.stringify(reply.answers)
        return { ...reply, answers }
      },
    }))
    return { name, options: { ...options, backend }, tookEffect: () => changed }
  }

  return {
    options: { ...options, backend: tape.recording() },
    faults: [
      ...OUTPUT_FAULTS.map((name) => fault(name, inProbabilities(name))),
      // It changes nothing in a gate that never asks about a second document, and that is just how it gets through.
      { ...fault('a stale cache', staleCache()), tookEffect: () => true },
    ],
  }
}

function inProbabilities(fault: OutputFault): Damage {
  return ({ questions }, healthy) => {
    const faults = new OutputFaults('probabilities')
    const damaged = Object.entries(questions).map(([name, question]) => {
      const { labels, values } = readRow(healthy[name]) as Row
      const ordered = optionsOf(question).map(({ key }, at) => values[labels ? labels.indexOf(key) : at] as number)
      const faulty = Array.from(faults.apply(fault, ordered))
      faults.remember(ordered)
      const same = faulty.every((value, at) => value === ordered[at])
      // The legend and the option mass are not what the fault touches.
      const { legend: _, ...rebuilt } = { legend: undefined, ...toAnswer(question, faulty) }
      return [name, same ? healthy[name] : { ...healthy[name], ...rebuilt }]
    })
    return Object.fromEntries(damaged) as Answers
  }
}

// The same questions get the answers of the first document that they were asked about.
function staleCache(): Damage {
  const first = new Map<string, Answers>()
  return ({ questions }, healthy) => {
    const key = JSON.stringify(questions)
    if (!first.has(key)) first.set(key, healthy)
    return first.get(key)!
  }
}
