// Tool calls and JSON, by value.
import { isRecord } from '../../base/errors.ts'
import { listNames, printable } from '../../base/text.ts'
import { firstChange, readJson, type Spelled, writeJson } from './json-value.ts'
import type { Reply } from './read.ts'

/** A reply's text as an object or an array. Any other JSON counts only where JSON was asked for. */
export function jsonIn({ text }: Reply, asked: boolean): Spelled | undefined {
  const value = readJson(text)
  return asked || (typeof value === 'object' && value !== null) ? value : undefined
}

/** What is wrong with its calls under any schema. It follows "the candidate". */
export function brokenCall({ calls }: Reply): string | undefined {
  const call = calls.find((one) => !isRecord(readJson(one.arguments)))
  return (
    call && `calls ${printable(call.name)} with arguments that are no JSON object: ${printable(call.arguments, 50)}`
  )
}

/** Whether the pair holds anything to compare by value. */
export function hasValues(candidate: Reply, reference: Reply, asked: boolean): boolean {
  return asked || candidate.calls.length + reference.calls.length > 0 || jsonIn(reference, false) !== undefined
}

/** How the candidate's calls or JSON differ, if they do. It follows "the candidate". */
export function otherValue(candidate: Reply, reference: Reply, asked: boolean): string | undefined {
  const calls = otherCalls(candidate.calls, reference.calls)
  const [ours, theirs] = [jsonIn(candidate, asked), jsonIn(reference, asked)]
  if (calls || (theirs === undefined && (!asked || reference.calls.length > 0))) return calls
  if (ours === undefined) return `writes no JSON: "${printable(candidate.text, 50)}"`
  return theirs === undefined ? 'writes JSON, and the reference does not' : describeChange('', ours, theirs)
}

function otherCalls(candidate: Reply['calls'], reference: Reply['calls']): string | undefined {
  const read = (calls: Reply['calls']): { name: string; value: Spelled; key: string }[] =>
    calls.map(({ name, arguments: text }) => {
      const value = readJson(text) ?? text
      return { name, value, key: JSON.stringify([name, writeJson(value)]) }
    })
  const missing = read(reference)
  const extra = read(candidate).filter(({ key }) => {
    const at = missing.findIndex((one) => one.key === key)
    return at < 0 || !missing.splice(at, 1)
  })
  if (extra.length + missing.length === 0) return undefined

  const names = (calls: Reply['calls']): string[] => calls.map(({ name }) => name).sort()
  if (JSON.stringify(names(candidate)) !== JSON.stringify(names(reference))) {
    const [ours, theirs] = [candidate, reference].map((calls) => listNames(names(calls), 3) || 'no tool')
    return `calls ${ours}, and the reference ${theirs}`
  }
  const { name, value } = extra[0]!
  return describeChange(name, value, missing.find((one) => one.name === name)!.value)
}

function describeChange(root: string, candidate: Spelled, reference: Spelled): string | undefined {
  const change = firstChange(candidate, reference, root)
  if (!change) return undefined
  const [ours, theirs] = change.values.map((value) => printable(value, 40))
  return `has ${ours}${change.path && ` at ${printable(change.path, 40)}`}, and the reference ${theirs}`
}
