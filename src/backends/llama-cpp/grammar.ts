import type { GbnfJsonObjectSchema, LlamaGrammar, LlamaModel } from 'node-llama-cpp'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { type ChatRequest, schemaOf, wantsJson } from '../../kinds/reply/chat.ts'

/** node-llama-cpp's grammars put this after the value, and may then write line breaks for ever. */
export const JSON_END = '\n\n\n\n'

/** The keywords that node-llama-cpp follows, by what they hold. It ignores any other without a word. */
const SCHEMAS_BY_NAME = ['properties', '$defs']
const SCHEMAS = ['items', 'prefixItems', 'oneOf', 'additionalProperties']
const VALUES = 'type const enum $ref required minLength maxLength minItems maxItems minProperties maxProperties'
const REMARKS = '$schema title description default examples'
const PLAIN = `${VALUES} ${REMARKS}`.split(' ')
const FORMATS = ['date-time', 'time', 'date']

export async function grammarFor({ llama }: LlamaModel, request: ChatRequest): Promise<LlamaGrammar | undefined> {
  if (!wantsJson(request)) return undefined
  const schema = schemaOf(request)
  if (!schema) return llama.getGrammarFor('json')
  refuseIgnored(schema)
  return llama.createGrammarForJsonSchema(schema as GbnfJsonObjectSchema)
}

function refuseIgnored(schema: unknown): void {
  for (const [keyword, value] of Object.entries(isRecord(schema) ? schema : {})) {
    if (SCHEMAS_BY_NAME.includes(keyword)) Object.values(value as object).forEach(refuseIgnored)
    else if (SCHEMAS.includes(keyword)) [value].flat().forEach(refuseIgnored)
    else if (!PLAIN.includes(keyword) && !(keyword === 'format' && FORMATS.includes(value as string))) {
      throw new GateInputError(
        `llamaCpp cannot honour ${printable(keyword)} in the schema of response_format. Use llamaServer(), whose grammars know more.`,
      )
    }
  }
}
