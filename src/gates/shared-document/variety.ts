import type { AnswerReply, Question } from '../../backends/answers.ts'
import { isFlaw } from '../../kinds/flaw.ts'
import { readAnswer } from '../../tasks/answer.ts'
import type { Blocker } from '../engine/blockers.ts'
import { addOutput, isConstant, noOutputs } from '../engine/dependence.ts'
import type { Document } from './scenario.ts'

/** Whether the backend's answers depend on what it is asked. Two modes that ignore it alike agree in every check. */
export class Variety {
  readonly #seen = noOutputs()
  readonly #texts = noOutputs()
  /** For each answer: all of its options are equally likely. */
  readonly #even = new Set<boolean>()
  /** For each second document that should have other answers: it got exactly the first one's. */
  readonly #unmoved = new Set<boolean>()

  addReply({ state, images }: Document, questions: Record<string, Question>, { answers }: AnswerReply): void {
    for (const [name, question] of Object.entries(questions)) {
      const row = readAnswer(question, answers[name])
      if (isFlaw(row)) continue
      addOutput(this.#seen, [state, images, question], row.values)
      this.#even.add(new Set(row.values).size === 1)
    }
  }

  addText(asked: unknown, text: string): void {
    addOutput(this.#texts, asked, text)
  }

  addSecondDocument(sameAnswers: boolean): void {
    this.#unmoved.add(sameAnswers)
  }

  blockers(): Blocker[] {
    const always = (found: Set<boolean>): boolean => found.has(true) && !found.has(false)
    const symptom =
      (always(this.#even) && 'every answer gives all of its options the same probability') ||
      (isConstant(this.#seen) && 'every question got the same answer') ||
      (this.#even.size === 0 && isConstant(this.#texts) && 'every question got the same reply') ||
      (always(this.#unmoved) && "every second document got exactly the first one's answers, in both modes")
    return symptom ? [{ kind: 'constantOutputs', message: `${symptom}, so the backend may ignore its input` }] : []
  }
}
