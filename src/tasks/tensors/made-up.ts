import type { Abilities, InputPort } from '../../backends/backend.ts'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkValue, is, rule, type Rules, unknownName } from '../../base/options.ts'
import { seededRandom } from '../../base/random.ts'
import { isTensor, type Tensor, tensorNumbers } from '../../base/tensor.ts'
import { printable } from '../../base/text.ts'
import type { Case } from '../../formats/manifest.ts'
import { STORAGE } from '../../formats/tensors/elements.ts'
import { ARE_PORTS } from './ports.ts'
import { freeDimensions, type Sizes, sizesFor } from './sizes.ts'
import { drawTensor, filled, holds, type Range, rangesFor } from './values.ts'

/** How the task `run` makes up its inputs, when it has no `cases`. */
export interface MadeUpOptions {
  /** Default 1. */
  seed?: number
  /** How many cases. Each two have the same sizes. Default 8. */
  count?: number
  /** A size for a dimension that varies, by its name, or several sizes that take turns. */
  dimensions?: Readonly<Record<string, number | readonly number[]>>
  /** The least and the greatest value of an input, by its name. */
  ranges?: Readonly<Record<string, readonly [number, number] | readonly number[]>>
}

export interface TensorCase extends Case {
  /** Only on a case that was made up. */
  madeUp?: { seed: number; ranges: Record<string, Range> }
}

const objectOf = (expected: string, test: (value: unknown) => boolean): Rules<MadeUpOptions>['ranges'] =>
  rule(`an object of ${expected}`, (value) => isRecord(value) && Object.values(value).every(test))

export const MADE_UP_RULES: Rules<MadeUpOptions> = {
  seed: is.count,
  count: rule('a whole number of 2 or more', (value) => !is.count(value) && (value as number) >= 2),
  dimensions: objectOf("sizes by a dimension's name", (size) => !is.either(is.count, is.listOf(is.count))(size)),
  ranges: objectOf(
    "[least, greatest] by an input's name",
    (range) => Array.isArray(range) && range.length === 2 && range.every(Number.isFinite) && range[0] <= range[1],
  ),
}

const WHERE = 'the task run'

export async function makeCases(reference: Abilities, options: MadeUpOptions): Promise<TensorCase[]> {
  const ports = portsToFill(reference)
  const dimensions = Object.entries(options.dimensions ?? {}).map(([name, sizes]) => [name, [sizes].flat()] as const)
  const turns = Math.max(1, ...dimensions.map(([, sizes]) => sizes.length))
  const { seed = 1, count = Math.max(8, 2 * turns) } = options
  if (count < 2 * turns)
    throw new GateInputError(`${WHERE}: ${turns} sizes of a dimension need a count of ${2 * turns} or more`)
  const free = freeDimensions(ports)
  for (const [name] of dimensions) if (!free.includes(name)) throw unknownName(WHERE, 'dimension', name, free)

  const sizesAt = (round: number): Sizes =>
    sizesFor(ports, round, seed, new Map(dimensions.map(([name, sizes]) => [name, sizes[round % sizes.length]!])))
  const ranges = await chooseRanges(reference, ports, sizesAt(0), options.ranges ?? {})
  const madeUp = { seed, ranges: Object.fromEntries(ranges) }
  return Array.from({ length: count }, (_, index) => {
    // Two cases of one size show whether the outputs follow the values.
    const sizes = sizesAt(Math.floor(index / 2))
    const draw = (port: InputPort): Tensor =>
      drawTensor(port, ranges.get(port.name), sizes, seededRandom(seed, 'values', index, port.name))
    const state = Object.fromEntries(ports.map((port) => [port.name, draw(port)]))
    return { id: `seeded/${index}`, suite: 'seeded', index, state, madeUp }
  })
}

function portsToFill({ inputPorts: ports }: Abilities): InputPort[] {
  if (ports === undefined)
    throw new GateInputError(`${WHERE}: give cases, since the reference has no inputPorts to make up inputs from`)
  checkValue("the reference's inputPorts", ports, ARE_PORTS)
  const stray = ports.find(({ type }) => !Object.hasOwn(STORAGE, type))
  if (!stray) return ports
  const input = `the input ${printable(stray.name)} holds ${printable(stray.type)}`
  throw new GateInputError(`${WHERE}: give cases, since ${input}, which cannot be made up`)
}

/** The user's range for each input, or else the widest on which the reference runs. */
async function chooseRanges(
  reference: Abilities,
  ports: InputPort[],
  sizes: Sizes,
  given: NonNullable<MadeUpOptions['ranges']>,
): Promise<Map<string, Range>> {
  const choices = new Map(ports.map((port) => [port.name, rangesFor(port)]))
  for (const [name, range] of Object.entries(given as Record<string, Range>)) {
    const port = ports.find((one) => one.name === name)
    if (!port) throw unknownName(WHERE, 'input', name, [...choices.keys()])
    if (!holds(port, range))
      throw new GateInputError(`${WHERE}: ${printable(name)} is ${port.type}, which cannot hold ${range.join(' to ')}`)
    choices.set(name, [range])
  }

  async function runsOn(ranges: Map<string, Range>): Promise<boolean> {
    const atItsEnds = (port: InputPort, range = ranges.get(port.name)): Tensor =>
      range
        ? filled(port, sizes.dimsOf(port), (at) => range[1 - (at % 2)]!)
        : drawTensor(port, range, sizes, seededRandom())
    try {
      const outputs = await reference.run!(Object.fromEntries(ports.map((port) => [port.name, atItsEnds(port)])))
      return !Object.values(outputs).some((output) => isTensor(output) && tensorNumbers(output).some(Number.isNaN))
    } catch {
      return false
    }
  }
  const taking = (at: number): Map<string, Range> =>
    new Map([...choices].flatMap(([name, ranges]) => (ranges.length > 0 ? [[name, ranges.at(at)!] as const] : [])))

  const [widest, chosen] = [taking(0), taking(-1)]
  // When even the narrowest fail, the ranges are not the cause, and the first case reports what is.
  if ((await runsOn(widest)) || !(await runsOn(chosen))) return widest
  for (const [name, ranges] of choices) {
    for (const range of ranges.slice(0, -1)) {
      if (!(await runsOn(new Map(chosen).set(name, range)))) continue
      chosen.set(name, range)
      break
    }
  }
  return chosen
}
