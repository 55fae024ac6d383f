import { elementCount } from '../../../base/tensor.ts'
import { formatNumber, listNames, plural } from '../../../base/text.ts'
import { ABSENT, type DiffFindings, type ModelDifference } from '../difference.ts'
import { loadAll } from '../weight.ts'
import { baseName, type Coding, type GraphOperand, labelOf, type PlainNode, showOperand } from './plain-node.ts'

type GivenCoding = GraphOperand | undefined
type WiredPlace = Pick<ModelDifference, 'where' | 'node'>
type WiringFault = WiredPlace & { wanted: string; given: string }

/** Checks that a graph reads each activation's codes with the scale and zero point that made them. */
export class CodeWiring {
  /** The nodes for which that cannot be told. */
  readonly unchecked = new Set<string>()
  /** Weights that the graph holds as floats, and rounds when it runs. */
  readonly roundedLate = new Set<string>()
  readonly #checks: (() => Promise<WiringFault | false> | WiringFault | false)[] = []

  /** `node` takes `codes` to have this coding. */
  reads(node: PlainNode, port: number, codes: GivenCoding, taken: Coding): void {
    const made = codes?.coding
    if (!made) {
      if (codes?.node) this.unchecked.add(labelOf(node))
      return
    }
    const owner = node.op === 'DequantizeLinear' ? codes.node : node
    const compare = (what: string, wanted: GivenCoding, given: GivenCoding): void => {
      const place = placeOf(node, `${what} of input ${port}`, owner)
      this.#checks.push(async () => {
        const [a, b] = [await valuesOf(wanted), await valuesOf(given)]
        const at = a && b ? firstApart(a, b) : showOperand(wanted) === showOperand(given) ? -1 : 0
        return (
          at >= 0 && {
            ...place,
            wanted: `quantized with ${wanted ? show(wanted, a, at) : 0}`,
            given: show(given, b, at),
          }
        )
      })
    }
    compare('scale', made.scale, taken.scale)
    compare('zero point', made.zero, taken.zero)
    const isPerAxis = elementCount(made.scale?.constant?.dims ?? []) > 1
    if (!isPerAxis || made.axis === undefined || taken.axis === undefined || made.axis === taken.axis) return
    // Without the rank, an axis from the end cannot be matched with one from the start.
    if (made.axis < 0 !== taken.axis < 0) this.unchecked.add(labelOf(node))
    else
      this.#checks.push(() => ({
        ...placeOf(node, 'axis', owner),
        wanted: `quantized along ${made.axis}`,
        given: String(taken.axis),
      }))
  }

  /** A scale that no calibration gives is as wrong when every reader has it too. */
  makes(node: PlainNode, { scale }: Coding): void {
    this.#checks.push(async () => {
      const values = scale && (await valuesOf(scale))
      const at = values?.findIndex((value) => value === 0 || !Number.isFinite(value)) ?? -1
      const place = placeOf(node, 'scale of the output')
      return at >= 0 && { ...place, wanted: 'a finite scale that is not 0', given: show(scale, values, at) }
    })
  }

  /** A range does the work of the other side's Relu only if it starts at 0. */
  replaces(activation: PlainNode, { zero }: Coding): void {
    const [, unsigned, bits] = /^(u?)int(\d+)$/.exec(zero?.constant?.type ?? '') ?? []
    if (activation.op !== 'Relu' || !bits) return
    this.#checks.push(async () => {
      const values = await valuesOf(zero)
      // Some quantizers leave the lowest signed code out.
      const at = values?.findIndex((value) => value > (unsigned ? 0 : 1 - 2 ** (Number(bits) - 1))) ?? -1
      const given = `absent, and the zero point ${show(zero, values, at)} lets negative values through`
      return at >= 0 && { where: labelOf(activation), node: labelOf(activation), wanted: 'Relu', given }
    })
  }

  /** A product of integers must be multiplied by each input's scale, once, and by nothing else. */
  multiplies(node: PlainNode): void {
    const inputs = [...node.inputs]
    this.#checks.push(() => {
      const { factors } = node.integer!
      const wanted = inputs.map((input) => input?.coding?.scale)
      const measured = (all: GivenCoding[]): string =>
        all
          .flatMap((one) => one?.dynamic?.name ?? [])
          .sort()
          .join()
      if (factors?.length === 2 && measured(factors) === measured(wanted)) return false
      const names = (all: GivenCoding[]): string =>
        all.map((one) => (one ? showOperand(one) : "the weight's")).join(' × ')
      return { ...placeOf(node, 'scales'), wanted: names(wanted), given: factors ? names(factors) : ABSENT }
    })
  }

  async faults(): Promise<Map<string, WiringFault>> {
    const faults = new Map<string, WiringFault>()
    for (const check of this.#checks) {
      const fault = await check()
      if (fault) faults.set(fault.where, fault)
    }
    return faults
  }
}

/** Adds what either side has wired as no quantizer would. What both have alike is no difference. */
export async function diffWiring(reference: CodeWiring, candidate: CodeWiring, found: DiffFindings): Promise<void> {
  const [ours, theirs] = [await reference.faults(), await candidate.faults()]
  const shared: string[] = []
  for (const [where, { wanted, given: _, ...place }] of new Map([...ours, ...theirs])) {
    const [a, b] = [ours.get(where)?.given, theirs.get(where)?.given]
    if (a === b) shared.push(where)
    else found.differences.push({ ...place, reference: a ?? wanted, candidate: b ?? wanted, area: 'graph' })
  }
  if (shared.length > 0) found.notes.push(`both sides are wired as no quantizer wires them, at ${listNames(shared, 2)}`)

  const [unchecked, late] = (['unchecked', 'roundedLate'] as const).map((key) => [
    ...new Set([...reference[key], ...candidate[key]]),
  ]) as [string[], string[]]
  if (unchecked.length > 0)
    found.notes.push(
      `the scales and zero points of ${plural(unchecked.length, 'node')} (${listNames(unchecked, 2)}) were not checked, since their inputs could not be traced to a quantizer`,
    )
  if (late.length > 0)
    found.notes.push(
      `the graph rounds ${plural(late.length, 'weight')} (${listNames(late, 2)}) when it runs, and that rounding was not checked`,
    )
}

function placeOf(node: PlainNode, what: string, owner: PlainNode | undefined = node): WiredPlace {
  return { where: `${labelOf(node)}: ${what}`, node: baseName(labelOf(owner)) }
}

/** A zero point that is left out is 0. */
async function valuesOf(operand: GivenCoding): Promise<Float64Array | undefined> {
  if (!operand) return Float64Array.of(0)
  const { constant } = operand
  if (!constant?.read) return undefined
  const free = await loadAll([constant])
  const { values } = constant.read(0, elementCount(constant.dims))
  free()
  return values
}

/** One value may stand for all. A scale may have been converted to float16 on one side. */
function firstApart(a: Float64Array, b: Float64Array): number {
  for (let at = 0; at < Math.max(a.length, b.length); at++) {
    const [x, y] = [a[a.length === 1 ? 0 : at]!, b[b.length === 1 ? 0 : at]!]
    const slack = Number.isInteger(x) && Number.isInteger(y) ? 0 : Math.abs(x) * 2 ** -11
    if (!Object.is(x, y) && !(Math.abs(x - y) <= slack)) return at
  }
  return -1
}

function show(operand: GivenCoding, values: Float64Array | undefined, at: number): string {
  const value = operand && values?.[values.length === 1 ? 0 : at]
  if (value === undefined) return showOperand(operand)
  return `${formatNumber(value, 6)} (${showOperand(operand)}${values!.length > 1 ? `[${at}]` : ''})`
}
