// A row as an OpenAI chat request: the body itself, a line of a batch file, a list of messages, or one user's text.
import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkValue, is, rule, type Rule, unknownName } from '../../base/options.ts'
import { describeValue, listNames, printable } from '../../base/text.ts'
import type { ChatRequest } from '../../kinds/reply/chat.ts'
import { isBlank } from './case.ts'
import { parseCell } from './json.ts'
import type { SourceRow } from './row.ts'

const isFunction = (value: unknown): boolean =>
  isRecord(value) && isRecord(value.function) && !is.text(value.function.name)
const isNumber = rule('a number', Number.isFinite)
const isFormat = (value: unknown): boolean =>
  isRecord(value) &&
  (value.type === 'text' ||
    value.type === 'json_object' ||
    (value.type === 'json_schema' && isRecord((isRecord(value.json_schema) ? value.json_schema : value).schema)))

/** The members that go to both sides as they are. */
const SENT: Record<string, Rule> = {
  messages: is.listOf(is.object),
  max_tokens: is.positiveCount,
  max_completion_tokens: is.positiveCount,
  stop: is.either(is.text, is.listOf(is.text)),
  tools: is.listOf(rule("{ type: 'function', function: { name, parameters } }", isFunction)),
  tool_choice: is.either(is.oneOf('auto', 'none', 'required'), rule('{ function: { name } }', isFunction)),
  parallel_tool_calls: is.boolean,
  response_format: rule("{ type: 'json_object' } or { type: 'json_schema', json_schema: { schema } }", isFormat),
  chat_template_kwargs: is.object,
  reasoning_effort: is.text,
  verbosity: is.text,
  frequency_penalty: isNumber,
  presence_penalty: isNumber,
  repeat_penalty: isNumber,
  repetition_penalty: isNumber,
  logit_bias: is.anything,
  grammar: is.text,
}
const SAMPLING = ['temperature', 'top_p', 'top_k', 'min_p', 'typical_p', 'seed']
/** They choose the model, or how a reply is delivered and billed. */
const NOT_SENT =
  'model stream stream_options logprobs top_logprobs store user metadata service_tier prompt_cache_key safety_identifier'.split(
    ' ',
  )
const KNOWN = [...Object.keys(SENT), ...SAMPLING, ...NOT_SENT, 'n']
const ROLES = ['system', 'developer', 'user', 'assistant', 'tool']

export function readChatRequest(row: SourceRow): ChatRequest {
  const members = Object.entries(bodyOf(row)).filter(
    ([name, value]) => value != null && (name === 'messages' || !Array.isArray(value) || value.length > 0),
  )
  const { max_completion_tokens: newer, ...request } = Object.fromEntries(
    members.filter(([name, value]) => isSent(name, value, row)),
  )
  checkValue(`${row.place}: messages`, request.messages, SENT.messages!)
  checkMessages(request.messages as Record<string, unknown>[], row.place)
  if (newer !== undefined && (request.max_tokens ?? newer) !== newer)
    throw new GateInputError(`${row.place} has both max_tokens and max_completion_tokens, and they differ`)

  const names = members.map(([name]) => name)
  const greedy = members.some(([name, value]) => name === 'temperature' && value === 0)
  const sampling = greedy ? [] : SAMPLING.filter((name) => names.includes(name))
  const unsent = NOT_SENT.filter((name) => names.includes(name))
  if (sampling.length > 0) row.note(`made greedy, in place of the request's ${listNames(sampling, 6)}`)
  if (unsent.length > 0) row.note(`sent without ${listNames(unsent, 12)}`)
  return { ...request, ...(newer !== undefined && { max_tokens: newer }) } as ChatRequest
}

/** Fields beside the state are members too, so that a table can have a column of each. */
function bodyOf(row: SourceRow): Record<string, unknown> {
  const field = row.layout.state
  const isCell = row.untyped && /^\s*(messages|body|request)\s*$/i.test(String(field))
  const state = (isCell ? row.list('state') : row.value('state')) ?? row.refuseNoState()
  const own = typeof state === 'string' ? { messages: [{ role: 'user', content: state }] } : state
  const body = Array.isArray(own) ? { messages: own } : own
  if (!isRecord(body) || isBlank(state) || Array.isArray(field) || (isCell && typeof state === 'string'))
    throw new GateInputError(`${row.place} must be a chat request, its messages or a text, not ${describeValue(state)}`)

  const beside = row.takeRest().filter(([name, value]) => name !== field && !isBlank(value))
  const all = Object.fromEntries(row.untyped ? asMembers(beside, row.place) : beside)
  const { url = '/chat/completions', method: _, ...inBatch } = all
  const rest = field === 'body' ? inBatch : all
  if (field === 'body' && !String(url).endsWith('/chat/completions'))
    throw new GateInputError(`${row.place} is a request to ${printable(String(url))}, not to /v1/chat/completions`)
  const unread = row.isNamed('state') ? Object.keys(rest).filter((name) => !KNOWN.includes(name)) : []
  if (unread.length > 0) row.note(`with fields that were not read: ${listNames(unread, 12)}`)
  const twice = Object.keys(rest).find((name) => name in body)
  if (twice) throw new GateInputError(`${row.place} has ${printable(twice)} both in its request and beside it`)
  const members = Object.entries(rest).filter(([name]) => !unread.includes(name))
  return { ...body, ...Object.fromEntries(members.map(([name, value]) => [name, fromCell(value, name, row)])) }
}

/** A table's header may spell a member as `Max tokens`. */
function asMembers(cells: [string, unknown][], place: string): [string, unknown][] {
  const members = cells.map(([header, value]): [string, unknown] => {
    const name = header.trim().toLowerCase().replaceAll(' ', '_')
    return [KNOWN.includes(name) ? name : header, value]
  })
  const twice = members.find(([name], at) => members.findIndex(([other]) => other === name) < at)
  if (twice) throw new GateInputError(`${place} has two columns for ${printable(twice[0])}`)
  return members
}

function fromCell(value: unknown, name: string, { untyped, place }: SourceRow): unknown {
  if (!untyped || typeof value !== 'string') return value
  if (name !== 'stop' && /^(true|false|-?\d+(\.\d+)?(e[+-]?\d+)?)$/i.test(value))
    return Number.isNaN(Number(value)) ? /t/i.test(value) : Number(value)
  return parseCell(value, `${place}: ${printable(name)}`)
}

function isSent(name: string, value: unknown, { place, layout }: SourceRow): boolean {
  if (name === 'n' && value !== 1)
    throw new GateInputError(`${place}: n is ${describeValue(value)}, and a greedy request has one reply`)
  if (name === 'functions' || name === 'function_call')
    throw new GateInputError(`${place} has ${name}, which is the older form. Write it as tools and tool_choice.`)
  if (name === 'system')
    throw new GateInputError(`${place} has system, which no request has. Make it the first of its messages.`)
  if (!KNOWN.includes(name)) {
    const { message } = unknownName(place, 'member', name, KNOWN)
    throw new GateInputError(
      `${message} A server's own member goes in extraBody. To leave a field beside the request unread, give columns: { state: '${printable(String(layout.state))}' }.`,
    )
  }
  if (name in SENT) checkValue(`${place}: ${name}`, value, SENT[name]!)
  return name in SENT
}

function checkMessages(messages: Record<string, unknown>[], place: string): void {
  const isPart = (part: unknown): boolean =>
    isRecord(part) && typeof part.type === 'string' && (part.type !== 'text' || typeof part.text === 'string')
  const isContent = rule('a string or a list of parts', (value) =>
    Array.isArray(value) ? value.every(isPart) : typeof value === 'string',
  )
  for (const [at, { role, content, tool_calls: calls }] of messages.entries()) {
    const where = `${place}: messages[${at}]`
    checkValue(`${where}.role`, role, is.oneOf(...ROLES))
    const hasCalls = calls != null && !(Array.isArray(calls) && calls.length === 0)
    if (hasCalls)
      checkValue(`${where}.tool_calls`, calls, is.listOf(rule('{ function: { name, arguments } }', isFunction)))
    if (content != null || !hasCalls) checkValue(`${where}.content`, content, isContent)
  }
  if (messages.at(-1)!.role === 'assistant') {
    throw new GateInputError(
      `${place} ends with the assistant's message, which some servers continue and others answer. If it is the expected reply, take it out.`,
    )
  }
}
