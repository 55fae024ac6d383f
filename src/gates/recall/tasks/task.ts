import type { Random } from '../../../base/random.ts'
import type { Language } from './filler.ts'
import { fillIn, type TaskName, type Wording } from './wording.ts'

export interface Needle {
  text: string
  depth: number
  /** It holds the value, and stands at the depth that was asked for. */
  target?: boolean
}

export interface NeedleTask {
  /** In the order of the document. */
  needles: Needle[]
  question: string
  answerPrefix: string
  /** A right answer holds all of these. */
  values: string[]
  /** A right answer holds none of these. */
  rivals: string[]
  /** What a prompt must hold for the question to have an answer. */
  evidence: string[]
}

const RIVALS = 3
const LINKS = 2
export const VALUES_PER_KEY = 3

// No 0, 1, I or O, which are easily taken for each other.
const VALUE_CHARACTERS = Array.from('23456789ABCDEFGHJKLMNPQRSTUVWXYZ')

// A key is one character from each list.
const KEY_PARTS: Record<Language, string[]> = {
  en: ['BDFGKLMNPRSTVZ', 'aeiou', 'bdfgklmnprstvz', 'aeiou', '23456789', '23456789'],
  zh: ['赵孙郑冯褚卫蒋沈韩秦许吕', '岚霁珩翊澈晗骞芷蔚璟', '鹤杉鲲棠麟枫鸢蓉鲸榕'],
}

// As the needle says it, and as the question does. The two share no word that tells them from the others.
const PARAPHRASES: Record<Language, [string, string][]> = {
  en: [
    ['the doctor who treats animals', 'the veterinarian'],
    ['the person who flies the plane', 'the pilot'],
    ['the woman who studies stars', 'the astronomer'],
    ['the man who mends leaking pipes', 'the plumber'],
    ['the person who cooks our dinner', 'the chef'],
    ['the woman who pulls bad teeth', 'the dentist'],
    ['the man who sells meat', 'the butcher'],
    ['the person who writes the news', 'the journalist'],
  ],
  zh: [
    ['给动物看病的人', '兽医'],
    ['研究星星的人', '天文学家'],
    ['做饭的那位', '厨师'],
    ['写新闻的人', '记者'],
    ['送信的人', '邮递员'],
    ['替人打官司的那位', '律师'],
    ['出海打鱼的人', '渔民'],
    ['在台上唱戏的人', '演员'],
  ],
}

export interface TaskSettings {
  task: TaskName
  language: Language
  wording: Wording
}

/** New keys and values, and the places of the needles. The one that holds the answer stands at `depth`. */
export function createTask({ task, language, wording }: TaskSettings, depth: number, random: Random): NeedleTask {
  // Keys differ near their ends, since that is all of a key that the probe model sees.
  const newKey = distinct(
    () => KEY_PARTS[language].map((characters) => random.pick(Array.from(characters))).join(''),
    (key) => key.slice(-1),
  )
  const newValue = distinct(() => wording.value.replace(/#/g, () => random.pick(VALUE_CHARACTERS)))
  const paraphrases = task === 'paraphrase' ? random.shuffled(PARAPHRASES[language]) : []

  const key = paraphrases[0]?.[0] ?? newKey()
  let asked = paraphrases[0]?.[1] ?? key
  const values = [newValue()]
  const rivals: string[] = []
  const links: string[] = []
  const needles: Needle[] = []
  const plant = (template: string, slots: Record<string, string>, at = random.next()): void => {
    needles.push({ text: fillIn(template, slots), depth: at })
  }

  if (task === 'rivals' || task === 'paraphrase' || task === 'chain') {
    // A chain has rivals too, or the only value in the document would be the answer.
    rivals.push(...Array.from({ length: RIVALS }, newValue))
    for (const [index, value] of rivals.entries()) {
      plant(wording.needle, { key: paraphrases[index + 1]?.[0] ?? newKey(), value })
    }
  }
  if (task === 'chain') {
    while (links.length < LINKS) {
      const other = asked
      asked = newKey()
      plant(wording.link, { key: asked, other })
      links.push(needles.at(-1)!.text)
    }
  }
  if (task === 'multi-value') {
    values.push(...Array.from({ length: VALUES_PER_KEY - 1 }, newValue))
    for (const value of values.slice(1)) plant(wording.needle, { key, value })
  }
  if (task === 'update') {
    rivals.push(newValue())
    plant(wording.needle, { key, value: rivals[0]! }, random.next() * depth)
  }
  const text = fillIn(task === 'update' ? wording.update : wording.needle, { key, value: values[0]! })

  return {
    // The sort is stable, so at depth 0 an update still follows the value that it replaces.
    needles: [...needles, { text, depth, target: true }].sort((a, b) => a.depth - b.depth),
    question: fillIn(wording.question, { key: asked }),
    answerPrefix: fillIn(wording.answerPrefix, { key: asked }),
    values,
    rivals,
    evidence: [...values, ...links],
  }
}

function distinct(draw: () => string, part = (text: string): string => text): () => string {
  const seen = new Set<string>()
  return () => {
    let text = draw()
    while (seen.has(part(text))) text = draw()
    seen.add(part(text))
    return text
  }
}
