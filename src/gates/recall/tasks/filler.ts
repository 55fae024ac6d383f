import type { Random } from '../../../base/random.ts'

export type Language = 'en' | 'zh'

/** Gives the next piece of filler, with the spacing that follows it. It never runs out. */
export type Filler = () => string

interface Grammar {
  space: string
  /** `{0}` is a word from the first list, and so on. */
  sentences: string[]
  words: string[][]
}

const list = (text: string): string[] => text.split('|')

// Some sentences use the questions' own words, so that retrieval cannot get by on "access code" alone.
const GRAMMARS: Record<Language, Grammar> = {
  en: {
    space: ' ',
    sentences: [
      'The {0} {1} the {2} near the {3} {4}.',
      'At the {3}, the {0} {1} the {2} and then went home.',
      'Nobody saw who {1} the {2} {4}, but the {0} had a guess.',
      'It was quiet at the {3} {4}, so the {0} {1} the {2}.',
      'A note from the {0} says that the {2} can stay at the {3}.',
      'The road to the {3} was wet, and the {0} arrived {4}.',
      'Someone asked what the {2} cost, and the {0} did not know.',
      'Access to the {3} is easier for the {0} {4}.',
      'The {0} read the safety code and {1} the {2}.',
    ],
    words: [
      list('baker|ferryman|clerk|gardener|surveyor|teacher|mason|driver|weaver|porter|miller|nurse|tailor|shepherd'),
      list('counted|repaired|moved|painted|weighed|covered|sorted|washed|checked|stacked|labelled|delivered'),
      list('crates|lanterns|ropes|benches|barrels|maps|ladders|baskets|blankets|tiles|wheels|jars|sails|planks'),
      list('harbour|orchard|market|old bridge|station|library|quarry|boathouse|town hall|granary|north gate|canal'),
      list('before dawn|after lunch|on Tuesday|in the rain|last spring|at dusk|during the fair|early in winter'),
    ],
  },
  zh: {
    space: '',
    sentences: [
      '{4}，{0}在{3}附近{1}了{2}。',
      '{0}在{3}{1}完{2}就回家了。',
      '没有人看见{4}是谁{1}了{2}，不过{0}心里有数。',
      '{4}{3}很安静，{0}便{1}起{2}来。',
      '{0}留了张字条，说{2}可以先放在{3}。',
      '去{3}的路很滑，{0}{4}才赶到。',
      '有人问{2}的价钱是什么，{0}也说不上来。',
      '{4}，{0}访问了{3}的老朋友。',
      '{0}想不起箱子的密码，只好先{1}{2}。',
    ],
    words: [
      list('面包师|船夫|文书|园丁|测量员|老师|石匠|司机|织工|搬运工|磨坊主|护士|裁缝|牧羊人'),
      list('清点|修理|搬运|粉刷|称量|遮盖|整理|清洗|检查|堆放|登记|运送'),
      list('木箱|灯笼|绳索|长凳|木桶|地图|梯子|竹篮|毛毯|瓦片|车轮|陶罐|船帆|木板'),
      list('港口|果园|集市|老桥|车站|图书馆|采石场|船坞|镇公所|粮仓|北门|运河'),
      list('天亮前|午饭后|星期二|下雨时|去年春天|黄昏时|赶集那天|初冬时节'),
    ],
  },
}

const SENTENCES_PER_PARAGRAPH = 6

export function builtInFiller(language: Language, random: Random): Filler {
  const { space, sentences, words } = GRAMMARS[language]
  // Split at its slots, a sentence has its fixed text at even places and its lists' numbers at odd ones.
  const templates = sentences.map((sentence) => sentence.split(/\{(\d)\}/))
  return () => {
    let text = ''
    for (const [place, part] of random.pick(templates).entries()) {
      text += place % 2 === 0 ? part : random.pick(words[Number(part)]!)
    }
    return text + (random.below(SENTENCES_PER_PARAGRAPH) === 0 ? '\n' : space)
  }
}

/** Reads the user's text from a seeded place, and starts again at its end. */
export function ownFiller(sentences: readonly string[], random: Random): Filler {
  let next = random.below(sentences.length)
  return () => sentences[next++ % sentences.length]!
}

/** Cuts after each sentence or line, and within any that is very long. The pieces join to the trimmed text and a newline. */
export function splitSentences(text: string): string[] {
  const clean = `${text.replace(/\r\n?/g, '\n').trim()}\n`
  return clean.match(/.{1,300}?(?:[.!?]\s+|[。！？]\s*|\n\s*)|.{0,300}\s|.{1,300}/gsu)!
}
