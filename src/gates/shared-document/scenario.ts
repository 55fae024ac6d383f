import type { Image, Question } from '../../backends/answers.ts'
import { readQuestions, type WrittenQuestion } from '../../backends/questions.ts'
import { splitState, stateText } from '../../backends/state.ts'
import { GateInputError } from '../../base/errors.ts'
import { checkOptions, checkValue, is, rule } from '../../base/options.ts'
import { arrayKind } from '../../base/tensor.ts'
import { printable } from '../../base/text.ts'
import { checkExpected, type Expected } from './expected.ts'

export interface Document {
  /** Text or any JSON value. Exactly `{ text, images }` is split into the text and its images. */
  state: unknown
  /** Each a PNG or JPEG, as a data URL, a path or bytes. */
  images?: Image[]
}

/** One document, and the questions that share it. */
export interface Scenario extends Document {
  name: string
  questions: Readonly<Record<string, WrittenQuestion>>
  /** The right answers, by question: `{ refund: { atLeast: 0.9 }, team: 'billing' }`. */
  expected?: Readonly<Record<string, Expected>>
  /** The document that shows a stale cache. Default: this one with its middle third changed. */
  secondDocument?: Document
  /** Taken so that a request can be pasted in as it is. The gate's backend decides the model. */
  model?: string
}

/** A scenario whose document is filled out to a number of tokens, which takes the backend's count. */
export interface Length {
  tokens: number
  opening: string
  closing: string
}

export interface CheckedScenario extends Scenario {
  questions: Record<string, Question>
  length?: Length
  /** Its second document is known to have other answers. */
  builtIn?: true
}

const isImages = rule(
  'an array of data URLs, paths or buffers',
  (value) =>
    Array.isArray(value) &&
    Array.from(value).every((one) => (typeof one === 'string' || arrayKind(one) === 'Uint8Array') && one.length > 0),
)

export function readScenario(where: string, index: number, scenario: Scenario): CheckedScenario {
  const place = `${where}: scenario ${typeof scenario.name === 'string' ? `"${printable(scenario.name)}"` : index + 1}`
  const rules = { ...DOCUMENT_RULES, name: is.text, questions: is.object, expected: is.object, model: is.text }
  checkOptions(place, scenario, { ...rules, secondDocument: is.object }, ['name', 'state', 'questions'])
  const { name, expected, secondDocument } = scenario
  const questions = readQuestions(place, scenario.questions)
  if (expected) checkExpected(`${place}: expected`, expected, questions)
  if (secondDocument) checkOptions(`${place}: secondDocument`, secondDocument, DOCUMENT_RULES, ['state'])
  return {
    name,
    questions,
    ...readDocument(place, scenario),
    ...(expected && { expected }),
    ...(secondDocument && { secondDocument: readDocument(`${place}: secondDocument`, secondDocument) }),
  }
}

const DOCUMENT_RULES = { state: is.anything, images: isImages }

function readDocument(place: string, document: Document): Document {
  const { state, images: inState = [] } = splitState(document.state)
  checkValue(`${place}: state.images`, inState, isImages)
  checkValue(`${place}: state`, state, rule('text or a JSON value, with images in `images`', isJson))
  const images = [...inState, ...(document.images ?? [])]
  if (images.length > 0) return { state, images }
  if (/^(\s*|\{\}|\[\]|null)$/.test(stateText(state))) throw new GateInputError(`${place}: state is empty`)
  return { state }
}

// Bytes and maps would reach the model as digits or as "{}".
function isJson(state: unknown): boolean {
  try {
    const text: string | undefined = JSON.stringify(state, function (this: Record<string, unknown>, key, value) {
      const original = this[key]
      const kind = typeof original === 'object' && original !== null ? arrayKind(original) : 'Object'
      if (!['Object', 'Array', 'Date'].includes(kind)) throw new TypeError(kind)
      return value as unknown
    })
    return text !== undefined
  } catch {
    return false
  }
}
