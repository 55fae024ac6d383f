import { GateInputError } from '../../../base/errors.ts'
import { checkOptions, is } from '../../../base/options.ts'
import { describeValue } from '../../../base/text.ts'
import type { Language } from './filler.ts'

/** How needles and questions are written. `{key}`, `{value}` and `{other}` are filled in for each trial. */
export interface RecallWording {
  /** States a fact, with `{key}` and `{value}`. */
  needle?: string
  /** Follows the document, with `{key}`. */
  question?: string
  /** The start of the answer, forced. `''` for none. */
  answerPrefix?: string
  /** What values look like. Each `#` is a random letter or digit. Default: `CURVE-####-####`. */
  value?: string
  /** In the `chain` task: says that `{key}` has the value of `{other}`. */
  link?: string
  /** In the `update` task: gives `{key}` a new `{value}`. */
  update?: string
}

export type Wording = Required<RecallWording>

export const TASKS = ['needle', 'rivals', 'multi-value', 'chain', 'update', 'paraphrase'] as const
export type TaskName = (typeof TASKS)[number]

const VALUE = 'CURVE-####-####'

const WORDINGS: Record<Language, { usual: Wording } & Partial<Record<TaskName, RecallWording>>> = {
  en: {
    usual: {
      needle: 'The access code for {key} is {value}.',
      question: 'What is the access code for {key}? Answer with the code alone.',
      answerPrefix: 'The access code for {key} is',
      value: VALUE,
      link: '{key} uses the same access code as {other}.',
      update: 'The access code for {key} has been changed, and is now {value}.',
    },
    'multi-value': {
      needle: 'One access code for {key} is {value}.',
      question: 'What are all the access codes for {key}? Answer with the codes alone.',
      answerPrefix: 'The access codes for {key} are',
    },
    update: {
      question: 'What is the current access code for {key}? Answer with that code alone.',
      answerPrefix: 'The access code for {key} is now',
    },
    paraphrase: {
      question: 'Which password lets {key} in? Answer with the password alone.',
      answerPrefix: 'The password that lets {key} in is',
    },
  },
  zh: {
    usual: {
      needle: '{key}的访问密码是{value}。',
      question: '{key}用的是哪个访问密码？只回答密码。',
      answerPrefix: '{key}的访问密码是',
      value: VALUE,
      link: '{key}和{other}用同一个访问密码。',
      update: '{key}的访问密码已经更改，现在是{value}。',
    },
    'multi-value': {
      needle: '{key}的访问密码之一是{value}。',
      question: '{key}的访问密码有哪些？只列出全部密码。',
      answerPrefix: '{key}的全部访问密码是',
    },
    update: { question: '{key}现在的访问密码是什么？只回答这个密码。', answerPrefix: '{key}的访问密码现在是' },
    paraphrase: { question: '{key}进门要用哪个口令？只回答口令。', answerPrefix: '{key}进门的口令是' },
  },
}

// The probe model only continues the last seven bytes from where it saw them before. So the answer starts as the
// needle does, and values share no prefix that would lead it to a rival.
const PROBE: RecallWording = {
  needle: '{key} = {value}.',
  question: 'Look up {key}.',
  answerPrefix: '{key} =',
  value: '####-####-####',
}

const SLOTS: Record<keyof Wording, { needs: string[]; may?: string[] }> = {
  needle: { needs: ['{key}', '{value}'] },
  question: { needs: ['{key}'] },
  answerPrefix: { needs: [], may: ['{key}'] },
  value: { needs: [] },
  link: { needs: ['{key}', '{other}'] },
  update: { needs: ['{key}', '{value}'] },
}
const MIN_RANDOM_CHARACTERS = 4

/** The task's own wording, with the user's changes. */
export function resolveWording(language: Language, task: TaskName, given: RecallWording | 'probe' = {}): Wording {
  if (given === 'probe' && task !== 'needle' && task !== 'rivals') {
    throw new GateInputError(`recall: the probe wording suits the tasks "needle" and "rivals", not "${task}"`)
  }
  const changes = given === 'probe' ? PROBE : given
  checkOptions('recall: wording', changes, {
    needle: is.text,
    question: is.text,
    answerPrefix: is.either(is.text, is.oneOf('')),
    value: is.text,
    link: is.text,
    update: is.text,
  })
  const wording = { ...WORDINGS[language].usual, ...WORDINGS[language][task] }
  // A forced start that was written for another question would steer the answer away from this one.
  if (changes.question !== undefined) wording.answerPrefix = ''

  for (const name of Object.keys(SLOTS) as (keyof Wording)[]) {
    const text = (wording[name] = changes[name] ?? wording[name])
    const { needs, may = [] } = SLOTS[name]
    const missing = needs.find((slot) => !text.includes(slot))
    const stray = text.match(/\{\w+\}/g)?.find((slot) => !needs.includes(slot) && !may.includes(slot))
    const problem = missing ? `needs ${missing}` : stray && `cannot hold ${stray}`
    if (problem) throw new GateInputError(`recall: wording.${name} ${problem}, and is ${describeValue(text)}`)
  }
  if (wording.value.split('#').length <= MIN_RANDOM_CHARACTERS) {
    throw new GateInputError(
      `recall: wording.value needs at least ${MIN_RANDOM_CHARACTERS} of #, so that it cannot be guessed, and is ${describeValue(wording.value)}`,
    )
  }
  return wording
}

export function fillIn(template: string, slots: Record<string, string>): string {
  return template.replace(/\{(\w+)\}/g, (_, name: string) => slots[name]!)
}
