import type { InitTask } from './task.ts'

const TEXTS = [
  'I was charged twice for one order, and I want a refund.',
  'The parcel reached Lisbon on Monday, a day early. Thank you!',
  'Since the last update, the app crashes whenever I open a photo.',
  'Maria Okafor of Siemens will call you from Berlin next week.',
  'How do I reset my password?',
  'The battery lasts two hours, which is far less than promised.',
  'Could you send the invoice for March to our office in Toronto?',
  'Setting it up took five minutes, and it has worked ever since.',
]

// The long one reaches a length that was set too short, and still fits a model of 128 tokens.
const ROWS = [...TEXTS, TEXTS.slice(0, 6).join(' ')].map((text) => ({ text }))

const QUERIES = [
  'Why did I pay double?',
  'When did the delivery arrive?',
  'I cannot log in',
  'Is the product any good?',
]

/** Made-up cases for the tasks on text, so that a gate runs before its owner has gathered any. */
export const SAMPLE_CASES: Partial<Record<InitTask, object[] | string[]>> = {
  classify: ROWS,
  embed: ROWS,
  tag: ROWS,
  rank: QUERIES.map((query) => ({ query, documents: TEXTS })),
  chat: TEXTS.map((content) => ({ messages: [{ role: 'user', content }], max_tokens: 48 })),
  texts: [TEXTS.slice(0, 4).join(' '), TEXTS.slice(4).join(' ')],
}
