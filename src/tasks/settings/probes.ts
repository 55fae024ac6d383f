// Stored answers are found by these requests, so a change here leaves their templates uncompared.
import type { ChatRequest } from '../../kinds/reply/chat.ts'

const asked = { role: 'user', content: 'Where is parcel A17?' }
const tools = [
  {
    type: 'function',
    function: {
      name: 'track',
      description: 'Finds a parcel.',
      parameters: {
        type: 'object',
        properties: { parcel: { type: 'string', description: 'Its number.' } },
        required: ['parcel'],
      },
    },
  },
]
const LETTER = ` Dear post office,\n\n${'\tParcel "Å17" <fragile> & 包裹 is  late.\n'.repeat(120)}Yours `
const COUNTING = Array.from({ length: 41 }, (_, at) => ({ role: at % 2 ? 'assistant' : 'user', content: `${at}.` }))
// Mistral's templates take only ids of nine letters and digits.
const id = 'call00001'
const call = { id, type: 'function', function: { name: 'track', arguments: '{"parcel": "A17"}' } }

/** The conversations that two templates must render alike. Each name completes "a conversation with". */
export const PROBES = {
  'no system prompt': { messages: [asked] },
  'a system prompt': { messages: [{ role: 'system', content: 'You work at a post office.' }, asked] },
  'several turns': {
    messages: [asked, { role: 'assistant', content: 'It is in Lyon.' }, { role: 'user', content: 'Since when?' }],
  },
  'a long message of several lines': { messages: [{ role: 'user', content: LETTER }] },
  'many turns': { messages: [{ role: 'system', content: 'You count.' }, ...COUNTING] },
  tools: { messages: [asked], tools },
  'a tool call and its result': {
    messages: [
      asked,
      { role: 'assistant', content: '', tool_calls: [call] },
      { role: 'tool', tool_call_id: id, content: 'In Lyon.' },
    ],
    tools,
  },
} satisfies Record<string, ChatRequest>

export type Probe = keyof typeof PROBES
