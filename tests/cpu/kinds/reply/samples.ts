import type { Samples } from '../samples.ts'

const reply = (content: string, city: string) => ({
  message: { content, tool_calls: [{ id: city, function: { name: 'weather', arguments: `{"city": "${city}"}` } }] },
  finish_reason: 'tool_calls',
})

export default {
  outputs: [
    reply('Let me look that up.', 'Oslo'),
    reply('One moment, please.', 'Lima'),
    reply('I will ask now.', 'Rome'),
  ],
  drift: ({ message }: any) => reply(`${message.content} Thanks`, message.tool_calls[0].id),
  broken: {
    NaN: NaN,
    empty: [],
    'no text': { content: '' },
    'only reasoning': { content: null, reasoning_content: 'Hm' },
  },
  farthest: 'No.',
} satisfies Samples
