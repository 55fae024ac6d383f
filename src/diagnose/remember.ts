import { abilitiesWhere, has } from '../backends/abilities.ts'
import type { Abilities, Backend } from '../backends/backend.ts'
import { closeAll } from '../backends/open.ts'
import { deepCopy } from '../base/copy.ts'
import { isTypedArray } from '../base/tensor.ts'
import { fingerprintOf } from '../gates/engine/fingerprint.ts'
import { override } from '../gates/engine/tape.ts'

type AnyCall = (...args: unknown[]) => unknown

const STREAMS = ['scoreTokens', 'topTokens']
const MAX_BYTES = 2 ** 29

/** The abilities, with `change` around each that gives the model's outputs. */
export function aroundOutputs(
  abilities: Abilities,
  change: (call: AnyCall, ability: { name: string; streams: boolean }) => AnyCall,
): Abilities {
  const names = abilitiesWhere(({ givesOutputs }) => givesOutputs).filter((name) => has(abilities, name))
  const changed = names.map((name) => [
    name,
    change((abilities[name] as AnyCall).bind(abilities), { name, streams: STREAMS.includes(name) }),
  ])
  return override(abilities, Object.fromEntries(changed) as Abilities)
}

function sizeOf(value: unknown): number {
  if (isTypedArray(value)) return value.byteLength
  return typeof value === 'object' && value
    ? Object.values(value).reduce<number>((all, one) => all + sizeOf(one), 0)
    : 8
}

/** A reference for many trials: it opens once, and computes each answer once, as far as half a gigabyte holds them. */
export function remembering(backend: Backend): Backend & { close(): Promise<void> } {
  const answers = new Map<string, unknown>()
  let room = MAX_BYTES
  let opening: Promise<Abilities> | undefined

  async function* streamed(key: string, stream: () => unknown): AsyncGenerator {
    if (!answers.has(key)) {
      // Ahead of the reader, who may stop at the last row without asking whether it is the last.
      let rows: unknown[] | undefined = []
      for await (const row of stream() as AsyncIterable<unknown>) {
        if (rows && (room -= sizeOf(row)) < 0) {
          yield* rows
          rows = undefined
        }
        if (rows) rows.push(deepCopy(row))
        else yield row
      }
      if (!rows) return
      answers.set(key, rows)
    }
    for (const row of answers.get(key) as unknown[]) yield deepCopy(row)
  }

  async function called(key: string, call: () => unknown): Promise<unknown> {
    if (answers.has(key)) return deepCopy(answers.get(key))
    const answer = await call()
    if ((room -= sizeOf(answer)) >= 0) answers.set(key, deepCopy(answer))
    return answer
  }

  return {
    name: backend.name,
    ...(backend.device && { device: backend.device }),
    async open(context) {
      const abilities = await (opening ??= Promise.resolve(backend.open(context)))
      const remembered = aroundOutputs(
        abilities,
        (call, { name, streams }) =>
          (...args) =>
            (streams ? streamed : called)(fingerprintOf([name, args]).digest, () => call(...args)),
      )
      return override(remembered, { close: undefined })
    },
    close: () => closeAll(opening ? [opening] : []),
  }
}
