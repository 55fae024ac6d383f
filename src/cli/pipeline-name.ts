import { READS_TEXT, taskOf } from '../backends/transformers-js/tasks.ts'
import { GateInputError } from '../base/errors.ts'
import { printable } from '../base/text.ts'
import { readJson } from '../kinds/reply/json-value.ts'

/** Reads `transformers-js:MODEL#TASK,DTYPE,NAME=VALUE`. The pairs are `callOptions`, with values in JSON or as bare text. */
export function readPipelineName(
  name: string,
  contextSize?: number,
): ({ model: string } & Record<string, unknown>) | undefined {
  const [, model, rest = ''] = /^transformers-js:([^#]*)(?:#(.*))?$/is.exec(name) ?? []
  if (model === undefined) return undefined
  // A comma within a value, as in a list or a template, starts no new part.
  const [head = '', ...pairs] = rest.split(/,(?=\w+=)/)
  const [task, dtype, ...more] = head.split(',')
  if (!model || !task || more.length > 0 || head.includes('=')) {
    throw new GateInputError(
      `${printable(name, 200)} does not name a pipeline. Write it as transformers-js:Xenova/all-MiniLM-L6-v2#feature-extraction,q8,pooling=mean`,
    )
  }
  const entries = pairs.map((pair) => {
    const [key, value] = pair.split(/=(.*)/s) as [string, string]
    return [key, readJson(value) === undefined ? value : (JSON.parse(value) as unknown)]
  })
  const callOptions = entries.length > 0 ? Object.fromEntries(entries) : undefined
  return { model, task, dtype, callOptions, ...(READS_TEXT.includes(taskOf({ task })) && { contextSize }) }
}
