// The documents on which the shared-document gate's presets were measured.
import { question } from '../src/backends/questions.ts'

export const questions = {
  complaint: question.noul('Is the writer unhappy?'),
  money: question.noul('Is money mentioned?'),
  topic: question.choice('What is it about?', { travel: null, food: null, software: null }),
  urgency: question.score('How urgent is it?', ['It can wait', 'This week', 'Today']),
}

export const documents = {
  flight:
    'My flight to Lisbon on Friday was cancelled an hour before boarding. I paid 240 euros for a hotel, and nobody at the desk could tell me how to claim it back.',
  recipe:
    'Soak the beans overnight. Fry two onions in olive oil, add garlic and cumin, and then the beans with a litre of stock. Simmer for an hour, and finish with lemon.',
  outage:
    'Since the update last night, the export button gives error 502 for every report over ten pages. Our auditors arrive tomorrow morning, and need those reports.',
  review:
    'We had dinner at the Green Door on Sunday. The soup was excellent and the staff were kind, though the room was loud. At 30 pounds a head, we will go again.',
}

export const texts = {
  summary: 'Sum this up in one sentence.',
  answer: 'Write a short answer to the writer.',
  title: 'Suggest a title for it.',
}

export const conversation = ['What is this about?', 'What should happen next?', 'Say that more simply.']
