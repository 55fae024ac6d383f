import type { Reply } from './read.ts'
import { jsonIn } from './values.ts'

const FIRST_VALUE = /(?<=:\s*"?)(?=[\w-])(?!true|false|null|0)/

/** Each leaves a reply as it is where it finds nothing to break. */
export const REPLY_FAULTS = {
  'the second half cut': (reply: Reply): Reply => ({ ...reply, text: reply.text.slice(0, reply.text.length >> 1) }),
  'a changed value': (reply: Reply): Reply => ({
    ...reply,
    text: jsonIn(reply, false) === undefined ? reply.text : reply.text.replace(FIRST_VALUE, '1'),
    calls: reply.calls.map((call) => ({ ...call, arguments: call.arguments.replace(FIRST_VALUE, '1') })),
  }),
  'a dropped tool call': (reply: Reply): Reply => ({ ...reply, calls: reply.calls.slice(1) }),
}
