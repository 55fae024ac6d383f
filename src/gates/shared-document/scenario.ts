import type { Image, Question } from '../../backends/answers.ts'
import { readQuestions, type WrittenQuestion } from '../../backends/questions.ts'
import { splitState, stateText } from '../../backends/state.ts'
import { GateInputError } from '../../base/errors.ts'
import { checkOptions, checkValue, is, rule } from '../../base/options.ts'
import { arrayKind } from '../../base/tensor.ts'
import { printable } from '../../base/text.ts'
import { checkExpected, type Expected } from './expected.ts'
import { isWording, takeFreeForm, type TextQuestion } from './free-form.ts'

export interface Document {
  /** Text or any JSON value. Exactly `{ text, images }` is split into the text and its images. */
  state: unknown
  /** Each a PNG or JPEG, as a data URL, a path or bytes. */
  images?: Image[]
}

/** One document, and what is asked about it: questions of any kind, a conversation, or both. */
export interface ChatScenario extends Document {
  name: string
  /** A string is a free-form question. It may be left out where there is a `conversation`. */
  questions?: Readonly<Record<string, WrittenQuestion | TextQuestion | string>>
  /** The user's turns, in order. The first follows the document, and each later one the model's own reply. */
  conversation?: readonly string[]
  /** The right answers, by question: `{ refund: { atLeast: 0.9 }, team: 'billing' }`. */
  expected?: Readonly<Record<string, Expected>>
  /** The document that shows a stale cache. Default: this one with its middle third changed. */
  secondDocument?: Document
  /** Taken so that a request can be pasted in as it is. The gate's backend decides the model. */
  model?: string
}

/** One document, and the questions with options that share it. */
export interface Scenario extends ChatScenario {
  questions: Readonly<Record<string, WrittenQuestion>>
}

/** A scenario whose document is filled out to a number of tokens, which takes the backend's count. */
export interface Length {
  tokens: number
  opening: string
  closing: string
}

export interface CheckedScenario extends ChatScenario {
  /** Those with options. */
  questions: Record<string, Question>
  /** The wording of the free-form ones. */
  texts?: Record<string, string>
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

export function readScenario(where: string, index: number, scenario: ChatScenario): CheckedScenario {
  const place = `${where}: scenario ${typeof scenario.name === 'string' ? `"${printable(scenario.name)}"` : index + 1}`
  const rules = { ...DOCUMENT_RULES, name: is.text, questions: is.object, expected: is.object, model: is.text }
  const { name, expected, secondDocument, conversation } = scenario
  checkOptions(place, scenario, { ...rules, secondDocument: is.object, conversation: is.listOf(isWording) }, [
    'name',
    'state',
    ...(conversation ? [] : (['questions'] as const)),
  ])
  const { texts, others } = takeFreeForm(place, scenario.questions ?? {})
  const hasTexts = Object.keys(texts).length > 0
  const chats = hasTexts || conversation !== undefined
  const questions = chats && Object.keys(others).length === 0 ? {} : readQuestions(place, others)
  const free = Object.keys(expected ?? {}).find((one) => Object.hasOwn(texts, one))
  if (free !== undefined) {
    throw new GateInputError(
      `${place}: expected.${printable(free)} is for a free-form question, whose reply is held only to the cold one`,
    )
  }
  if (expected) checkExpected(`${place}: expected`, expected, questions)
  if (secondDocument) checkOptions(`${place}: secondDocument`, secondDocument, DOCUMENT_RULES, ['state'])
  const checked: CheckedScenario = {
    name,
    questions,
    ...(hasTexts && { texts }),
    ...(conversation && { conversation }),
    ...readDocument(place, scenario),
    ...(expected && { expected }),
    ...(secondDocument && { secondDocument: readDocument(`${place}: secondDocument`, secondDocument) }),
  }
  if (chats && (checked.images ?? checked.secondDocument?.images)) {
    throw new GateInputError(`${place}: free-form questions and a conversation take no images. Ask with options.`)
  }
  return checked
}

export const hasOptions = ({ questions }: CheckedScenario): boolean => Object.keys(questions).length > 0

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
