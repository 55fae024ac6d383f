import { question } from '../../backends/questions.ts'
import { formatCount } from '../../base/text.ts'
import { solidPng } from '../../formats/solid-png.ts'
import type { CheckedScenario } from './scenario.ts'

export const DEFAULT_SCENARIOS = ['support', 'mixed', 'long', 'image', 'long-image'] as const
export const BUILT_IN_NAMES = [...DEFAULT_SCENARIOS, 'probe-support', 'probe-mixed', 'probe-long'] as const

/** The `probe-` forms are for `probeModel()`, which copies and does not understand. */
export type BuiltInScenario = (typeof BUILT_IN_NAMES)[number]

const TEAMS = { technical: 'Faults in the product', billing: 'Payments and refunds', sales: 'Prices and new plans' }
const URGENCY = ['It can wait', 'It is needed this week', 'It is needed today']

const square = (rgb: [number, number, number]): string[] => [
  `data:image/png;base64,${solidPng(224, 224, rgb).toString('base64')}`,
]

const aboutTheImage = (): Pick<CheckedScenario, 'state' | 'images' | 'questions'> => ({
  state: 'A customer sent this image as a sample of the paint that they want.',
  images: square([255, 0, 0]),
  questions: {
    colour: question.choice('What colour is the image?', { red: null, green: null, blue: null }),
    red: question.noul('Is the image red?'),
  },
})

// In each short document the facts stand in the middle third, which is what the second document changes.
const BUILDERS: Record<BuiltInScenario, (tokens?: number) => CheckedScenario> = {
  support: () => ({
    name: 'support message',
    state:
      'Hello, I have been a customer of yours for about three years, and I am writing about my account, which is under the name Ada Brook. ' +
      'You charged my card twice for March. I am furious, and I want a refund of the second payment today, as my rent is due. ' +
      'You can reach me at this address, or by telephone on any weekday afternoon. Thank you for reading this far. Regards, Ada Brook',
    questions: {
      refund: question.noul('Does the customer ask for a refund?'),
      password: question.noul('Has the customer forgotten a password?'),
      team: question.choice('Which team should handle this message?', TEAMS),
      mood: question.choice('How does the customer feel?', { pleased: null, neutral: null, angry: null }),
    },
  }),

  mixed: () => ({
    name: 'mixed request',
    state: {
      customer: { name: 'Harbour Bakery', plan: 'Business, paid yearly', address: '12 Quay Street, North Harbour' },
      ticket: { open: true, subject: 'The till crashes at start. We cannot sell anything until it is mended.' },
      history: ['Opened the account in spring', 'Added a second shop in the autumn'],
    },
    questions: {
      blocked: question.noul('Is the customer unable to work?'),
      team: question.choice('Which team should handle this ticket?', TEAMS),
      urgency: question.score('How urgent is the ticket?', URGENCY),
    },
  }),

  long: (tokens = 32_000) => ({
    name: `long document (${formatCount(tokens)} tokens)`,
    state: '',
    length: {
      tokens,
      opening: 'Case file. The customer was charged twice, and asks for a refund. The depot log follows.',
      closing: 'End of the log. The case is now with the billing team.',
    },
    questions: {
      start: question.noul('Does the customer ask for a refund?'),
      end: question.choice('Which team has the case now?', { technical: null, billing: null, sales: null }),
    },
  }),

  image: () => {
    const about = aboutTheImage()
    // A cache that keys on the text alone is the likely fault here.
    return { name: 'red image', ...about, secondDocument: { state: about.state, images: square([0, 0, 255]) } }
  },

  'long-image': (tokens = 31_500) => {
    const about = aboutTheImage()
    const length = { tokens, opening: `${String(about.state)} The depot log follows.`, closing: 'End of the log.' }
    return { name: `red image with long text (${formatCount(tokens)} tokens)`, ...about, length }
  },

  // A question for the probe ends with the seven bytes that stand before its answer in the document.
  'probe-support': () => ({
    name: 'probe support message',
    state:
      'A customer wrote to us this morning about a card payment.\n' +
      'Refund: Yes\nOutage: No\nHandler: B\nFeeling: C\n' +
      'The message was filed, and a reply is due by tomorrow.',
    questions: {
      refund: question.noul('Refund: '),
      outage: question.noul('Outage: '),
      team: question.choice('Handler: ', TEAMS),
      mood: question.choice('Feeling: ', { pleased: null, neutral: null, angry: null }),
    },
    expected: { refund: { atLeast: 0.9 }, outage: false, team: 'billing', mood: 'angry' },
  }),

  'probe-mixed': () => ({
    name: 'probe mixed request',
    state: { from: 'Harbour Bakery', blocked: 'Yes', handler: 'A', urgency: 'C', note: 'Filed at noon' },
    questions: {
      blocked: question.noul('"blocked":"'),
      team: question.choice('"handler":"', TEAMS),
      urgency: question.score('"urgency":"', URGENCY),
    },
    expected: { blocked: true, team: 'technical', urgency: { atLeast: 1.4 } },
  }),

  'probe-long': (tokens = 32_000) => ({
    name: `probe long document (${formatCount(tokens)} tokens)`,
    state: '',
    length: { tokens, opening: 'Case file.\nRefund: Yes', closing: 'Handler: B' },
    questions: { start: question.noul('Refund: '), end: question.choice('Handler: ', TEAMS) },
  }),
}

export function builtInScenario(name: BuiltInScenario, longDocumentTokens: number | undefined): CheckedScenario {
  return BUILDERS[name](longDocumentTokens)
}
