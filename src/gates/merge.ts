import { GateInputError } from '../base/errors.ts'
import { firstMismatch } from './engine/part-identity.ts'
import { type GateResult, type JudgedCheck, resultOf } from './engine/result.ts'
import { GATES } from './index.ts'

const UNIDENTIFIED = 'an earlier release made these parts, so nothing shows that they are of one model and commit'

/** From every part of a gate that ran with `MODEL_GATES_SHARD`, the result of one run. Parts that are not a whole throw. */
export function joinParts(results: GateResult[]): GateResult {
  const parts = results.toSorted((a, b) => a.shard!.index - b.shard!.index)
  const first = parts[0]!
  const gate = GATES[first.gate]
  if (!gate?.join) throw new GateInputError(`a ${first.gate} gate has no parts`)
  for (const part of parts) {
    if (part.shard!.data === null)
      throw failureOf(part) ?? new Error(`${nameOf(part)} did not measure all of its share`)
  }
  checkOneRun(parts)

  const { checks, notes = [], blockers = [], ...findings } = gate.join(parts.map(({ shard }) => shard!.data))
  // A part can fail for what its data do not hold, such as a time-out.
  const failure = parts.map(failureOf).find(Boolean)
  if (failure && checks.every(({ status }) => status !== 'failed')) throw failure
  const asInParts = (check: JudgedCheck): JudgedCheck => {
    const leftOut = parts.flatMap((part) => part.checks).find(({ name, requested }) => name === check.name && requested)
    return check.status === 'passed' && leftOut ? leftOut : check
  }
  // Parts may have run on different devices, and a release must see each of them.
  const backends = new Map(
    parts
      .flatMap((part) => part.backends)
      .reverse()
      .map((facts) => [JSON.stringify({ ...facts, load_ms: 0 }), facts]),
  )
  return resultOf(first.gate, checks.map(asInParts), [...backends.values()].reverse(), {
    ...findings,
    blockers: [...blockers, ...parts.flatMap((part) => part.blockers ?? []).filter(({ kind }) => kind === 'sameModel')],
    notes: first.shard!.identity ? notes : [...notes, UNIDENTIFIED],
  })
}

const nameOf = ({ shard }: GateResult): string => `part ${shard!.index} of ${shard!.count}`

function failureOf(part: GateResult): Error | undefined {
  const failure = part.checks.find(({ status }) => status === 'failed')
  return failure && new Error(`${nameOf(part)} failed: ${failure.message}`)
}

function checkOneRun(parts: GateResult[]): void {
  const { count, key, identity } = parts[0]!.shard!
  const difference =
    (parts.some(({ gate, shard }) => gate !== parts[0]!.gate || shard!.count !== count || shard!.key !== key) &&
      'their backends, settings, cases or number differ') ||
    (parts.some(({ shard }) => !shard!.identity !== !identity) && 'an earlier release made only some of them') ||
    firstMismatch(parts.map((part) => [nameOf(part), part.shard!.identity ?? {}]))
  if (difference) throw new Error(`the parts are not of one run: ${difference}`)
  for (let index = 1; index <= count; index++) {
    const times = parts.filter(({ shard }) => shard!.index === index).length
    if (times !== 1) throw new Error(`part ${index} of ${count} is ${times === 0 ? 'missing' : `given ${times} times`}`)
  }
}
