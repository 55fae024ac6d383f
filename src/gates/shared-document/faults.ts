import { has } from '../../backends/abilities.ts'
import type { AnswerReply, AnswerRequest } from '../../backends/answers.ts'
import type { Abilities } from '../../backends/backend.ts'
import { toAnswer } from '../../backends/questions.ts'
import { kind } from '../../kinds/distribution/index.ts'
import { inOrderOf } from '../../kinds/distribution/shapes.ts'
import { type AnswerRow, keysOf, readAnswer } from '../../tasks/answer.ts'
import type { Planting } from '../engine/strength.ts'
import { Tape } from '../engine/tape.ts'
import type { SharedDocumentOptions } from './options.ts'
import { REPLY_FAULTS, type ReplyFault, staleReplies } from './reply-faults.ts'

type Answers = AnswerReply['answers']
type AnswerFault = (request: AnswerRequest, healthy: Answers) => Answers

/** Each fault goes into the shared mode or the warm replies only: the others are this gate's reference. */
export function plantInSharedDocument(options: SharedDocumentOptions): Planting<SharedDocumentOptions> {
  const tape = new Tape(options.backend)

  const fault = (
    name: string,
    { inAnswers, inReplies }: { inAnswers?: AnswerFault; inReplies?: ReplyFault },
  ): Planting<SharedDocumentOptions>['faults'][number] => {
    let changed = false
    // A gate that never decodes lets through whatever goes wrong in decoding.
    let unasked = false
    const planted = <T>(faulty: T, sound: T): T => {
      changed ||= JSON.stringify(faulty) !== JSON.stringify(sound)
      return faulty
    }
    const backend = tape.replaying((healthy) => {
      const changes: Abilities = {}
      if (inAnswers && healthy.answer) {
        changes.answer = async (request) => {
          const reply = await healthy.answer!(request)
          if (request.mode !== 'shared') return reply
          return { ...reply, answers: planted(inAnswers(request, reply.answers), reply.answers) }
        }
      }
      if (inReplies && has(healthy, 'chat')) {
        unasked = true
        changes.chat = async (request, chatOptions) => {
          unasked = false
          const reply = await healthy.chat!(request, chatOptions)
          // The request that fills the cache is not judged.
          if (chatOptions?.cache !== 'warm' || request.max_tokens === 1) return reply
          return planted(inReplies(reply, request), reply)
        }
      }
      return changes
    })
    return { name, options: { ...options, backend }, tookEffect: () => changed || unasked }
  }

  return {
    options: { ...options, backend: tape.recording() },
    faults: [
      ...Object.keys(kind.faults({})).map((name) => fault(name, { inAnswers: inProbabilities(name) })),
      // It changes nothing in a gate that never asks about a second document, and that is just how it gets through.
      { ...fault('a stale cache', { inAnswers: staleCache(), inReplies: staleReplies() }), tookEffect: () => true },
      ...Object.entries(REPLY_FAULTS).map(([name, inReplies]) => fault(name, { inReplies })),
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
