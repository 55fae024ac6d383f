// Tool calls and JSON against the schemas of their request.
import type { ValidateFunction } from 'ajv'
import { GateInputError, isRecord, messageOf } from '../../base/errors.ts'
import { plural, printable } from '../../base/text.ts'
import { type ChatRequest, schemaOf, wantsJson } from '../../kinds/reply/chat.ts'
import { readJson } from '../../kinds/reply/json-value.ts'
import type { Reply } from '../../kinds/reply/read.ts'
import { brokenCall } from '../../kinds/reply/values.ts'

/** Says how a reply breaks its request, if it does. That follows "the candidate". */
export type Validate = (reply: Reply) => string | undefined

/** Cases mostly share their tools. */
const compiled = new Map<string, ValidateFunction>()

/** It throws on a schema that is itself invalid. */
export async function validatorFor(request: ChatRequest, id: string): Promise<Validate> {
  const tools = new Map<string, ValidateFunction>()
  for (const { name, parameters } of (request.tools ?? []).map((tool) => tool.function))
    tools.set(name, await compile(parameters ?? {}, `the parameters of ${printable(name)} in ${printable(id)}`))
  const format = wantsJson(request)
    ? await compile(schemaOf(request) ?? { type: 'object' }, `the response_format of ${printable(id)}`)
    : undefined

  function problemOf(reply: Reply): string | undefined {
    const unknown = reply.calls.find(({ name }) => !tools.has(name))
    if (unknown) return `calls ${printable(unknown.name)}, which is not among the request's tools`
    const broken = otherChoice(reply, request) ?? brokenCall(reply)
    if (broken) return broken
    for (const { name, arguments: values } of reply.calls) {
      const breach = breachOf(tools.get(name)!, values)
      if (breach) return `calls ${printable(name)} against its schema: ${breach}`
    }
    if (!format || reply.calls.length > 0) return undefined
    if (readJson(reply.text) === undefined) return `writes no JSON: "${printable(reply.text, 50)}"`
    const breach = breachOf(format, reply.text)
    return breach && `writes JSON against its schema: ${breach}`
  }
  return (reply) => {
    const problem = problemOf(reply)
    return problem && reply.finish === 'length' ? `is cut by max_tokens, and ${problem}` : problem
  }
}

function otherChoice({ calls }: Reply, { tool_choice: choice, parallel_tool_calls }: ChatRequest): string | undefined {
  const named = isRecord(choice) ? choice.function.name : undefined
  const other = named && calls.find(({ name }) => name !== named)
  if (other) return `calls ${printable(other.name)}, and tool_choice names ${printable(named)}`
  if (calls.length === 0)
    return named || choice === 'required' ? 'calls no tool, and tool_choice requires one' : undefined
  if (choice === 'none') return 'calls a tool, and tool_choice is none'
  const isParallel = calls.length > 1 && parallel_tool_calls === false
  return isParallel ? `makes ${plural(calls.length, 'call')}, and parallel_tool_calls is false` : undefined
}

function breachOf(validate: ValidateFunction, json: string): string | undefined {
  if (validate(JSON.parse(json))) return undefined
  const { instancePath, message = 'is invalid', params } = validate.errors![0]!
  const extra = typeof params.additionalProperty === 'string' ? ` (${params.additionalProperty})` : ''
  return printable(`${instancePath || 'it'} ${message}${extra}`, 100)
}

/** JSON Schema 2020-12, unless `$schema` names an older draft. As in that, `format` is only a remark. */
async function compile(given: object, what: string): Promise<ValidateFunction> {
  const key = JSON.stringify(given)
  if (compiled.has(key)) return compiled.get(key)!
  // With $async, ajv would answer with a promise, which reads as valid.
  const { $schema, $async: _, ...schema } = given as Record<string, unknown>
  const isOld = typeof $schema === 'string' && $schema.includes('draft-0')
  const Validator = isOld ? (await import('ajv')).Ajv : (await import('ajv/dist/2020.js')).Ajv2020
  try {
    compiled.set(key, new Validator({ strict: false, validateFormats: false, logger: false }).compile(schema))
  } catch (error) {
    throw new GateInputError(`${what} is no JSON Schema: ${printable(messageOf(error), 200)}`)
  }
  return compiled.get(key)!
}
