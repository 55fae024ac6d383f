import { GateInputError } from '../base/errors.ts'
import { type GateResult, resultOf } from './engine/result.ts'
import { GATES } from './index.ts'

/** From every part of a gate that ran with `MODEL_GATES_SHARD`, the result of one run. Parts that are not a whole throw. */
export function joinParts(results: GateResult[]): GateResult {
  const parts = results.toSorted((a, b) => a.shard!.index - b.shard!.index)
  const first = parts[0]!
  const gate = GATES[first.gate]
  if (!gate?.join) throw new GateInputError(`a ${first.gate} gate has no parts`)
  const { count, key } = first.shard!

  for (const { shard, checks } of parts) {
    const failure = checks.find(({ status }) => status === 'failed')
    const part = `part ${shard!.index} of ${shard!.count}`
    if (failure) throw new Error(`${part} failed: ${failure.message}`)
    if (shard!.data === null) throw new Error(`${part} did not measure all of its share`)
  }
  if (parts.some(({ gate, shard }) => gate !== first.gate || shard!.count !== count || shard!.key !== key)) {
    throw new Error('the parts are not of one run: their backends, settings, cases or number differ')
  }
  for (let index = 1; index <= count; index++) {
    const times = parts.filter(({ shard }) => shard!.index === index).length
    if (times !== 1) throw new Error(`part ${index} of ${count} is ${times === 0 ? 'missing' : `given ${times} times`}`)
  }

  const { checks, ...findings } = gate.join(parts.map(({ shard }) => shard!.data))
  // Parts may have run on different devices, and a release must see each of them.
  const backends = new Map(
    parts
      .flatMap((part) => part.backends)
      .reverse()
      .map((facts) => [JSON.stringify({ ...facts, load_ms: 0 }), facts]),
  )
  return resultOf(first.gate, checks, [...backends.values()].reverse(), findings)
}
