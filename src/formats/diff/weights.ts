import { setImmediate } from 'node:timers/promises'
import { elementCount } from '../../base/tensor.ts'
import { formatCount, formatNumber, listNames, plural } from '../../base/text.ts'
import { isReadBySigns } from '../gguf/dequantize.ts'
import { ABSENT, type DiffFindings, type ModelDifference } from './difference.ts'
import { WeightDistance } from './distance.ts'
import { SAMPLE_SIZE, samplePieces } from './sample.ts'
import { StepCheck } from './steps.ts'
import { loadAll, type Weight } from './weight.ts'

export interface WeightPair extends Pick<ModelDifference, 'where' | 'node'> {
  reference: Weight | undefined
  candidate: Weight | undefined
  /** A graph's shapes and axes are constants, and no weights. */
  area?: ModelDifference['area']
}

export interface WeightReading {
  /** Read every value, and not a sample of each tensor. */
  full?: boolean | undefined
  signal?: AbortSignal | undefined
}

export interface WeightCounts {
  /** The tensors whose values were compared. */
  compared: number
  /** The values that those hold, and how many of them were read. */
  values: number
  read: number
}

type Said = Pick<ModelDifference, 'reference' | 'candidate'> & { size: number }

/** Adds the weights that are further off than their types account for, the furthest first. */
export async function diffWeights(
  pairs: WeightPair[],
  found: DiffFindings,
  reading: WeightReading,
): Promise<WeightCounts> {
  const counts = { compared: 0, values: 0, read: 0 }
  const off: (ModelDifference & Said)[] = []
  const unread = new Map<string, string[]>()
  const [bySigns, crushed] = [new Set<string>(), [] as string[]]
  for (const { reference, candidate, ...place } of pairs) {
    const add = (said: Said): void => void off.push({ area: 'weights', ...place, ...said })
    const unreadable = reference && candidate && unreadableType(reference, candidate)
    const free = await loadAll([reference, candidate])
    if (!reference || !candidate) {
      add({ reference: outline(reference), candidate: outline(candidate), size: Infinity })
    } else if (shapeOf(reference) !== shapeOf(candidate)) {
      const turned = await isTransposed(reference, candidate, reading)
      add({ reference: outline(reference), candidate: outline(candidate) + (turned ? ', transposed' : ''), size: 2 })
    } else if (unreadable) {
      unread.set(unreadable, [...(unread.get(unreadable) ?? []), place.where])
    } else {
      const { distance, steps } = await measure(reference, candidate, reading)
      counts.compared++
      counts.values += elementCount(reference.dims)
      counts.read += distance.count
      const rough = [reference.type, candidate.type].filter(isReadBySigns)
      for (const type of rough) bySigns.add(type)
      // A bias in int32 takes its scale from other tensors, and may round to nothing.
      const isZeroed = distance.isOneZero && ![reference.type, candidate.type].includes('int32')
      if (distance.isOff || isZeroed) add(await describe(reference, candidate, distance, reading))
      else if (steps.some((check) => check?.isOff)) add(describeSteps([reference, candidate], distance, steps))
      else if (distance.error > 0.5 && distance.count > 1 && rough.length === 0) crushed.push(place.where)
    }
    free()
  }

  off.sort((a, b) => (a.size === b.size ? 0 : b.size - a.size))
  for (const { size: _, ...difference } of off) found.differences.push(difference)
  const tensors = (names: string[]): string => `${plural(names.length, 'tensor')} (${listNames(names, 2)})`
  for (const [type, names] of unread)
    found.notes.push(`the values of ${tensors(names)} were not compared, since ${type} cannot be read`)
  if (bySigns.size > 0)
    found.notes.push(
      `only the signs and scales of ${listNames([...bySigns])} were read, which shows gross changes alone`,
    )
  if (crushed.length > 0)
    found.notes.push(`quantization alone puts ${tensors(crushed)} more than 50% off, which can hide a change`)
  if (counts.read < counts.values) {
    const share = formatNumber((100 * counts.read) / counts.values)
    found.notes.push(
      `at most ${formatCount(SAMPLE_SIZE)} values of each tensor were read, ${share}% of all, so a change to a few rows or values can go unseen`,
    )
  }
  return counts
}

function unreadableType(...pair: [Weight, Weight]): string | undefined {
  const bare = pair.find(({ isCodes }) => isCodes)
  if (bare && !pair.every(({ isCodes }) => isCodes) && pair.some(({ type }) => /^b?f/i.test(type)))
    return `${bare.type} with no scale that could be found`
  return pair.find(({ read }) => !read)?.type
}

interface MeasuredWeight {
  distance: WeightDistance
  /** Of the reference and the candidate, where they have scales. */
  steps: (StepCheck | undefined)[]
}

async function measure(reference: Weight, candidate: Weight, { full, signal }: WeightReading): Promise<MeasuredWeight> {
  const distance = new WeightDistance()
  const isWhole = full === true || elementCount(reference.dims) <= SAMPLE_SIZE
  const steps = [reference, candidate].map(({ stepRule }) => stepRule && new StepCheck(stepRule, isWhole))
  for (const piece of samplePieces(reference, candidate, full === true)) {
    if (distance.pieces % 1024 === 0) {
      await setImmediate()
      signal?.throwIfAborted()
    }
    distance.add(...piece)
    steps[0]?.add(...piece)
    steps[1]?.add(piece[1], piece[0])
  }
  for (const check of steps) check?.finish()
  // A value outside the sample may be what made a scale large.
  if (!distance.isOff && steps.some((check) => check?.isInDoubt))
    return measure(reference, candidate, { full: true, signal })
  return { distance, steps }
}

/** Axes of size 1 hold no information, and converters add them. */
const shapeOf = ({ dims }: Weight): string => dims.filter((size) => size !== 1).join()

const outline = (weight: Weight | undefined): string => (weight ? `${weight.type} [${weight.dims.join(', ')}]` : ABSENT)

async function isTransposed(reference: Weight, candidate: Weight, { signal }: WeightReading): Promise<boolean> {
  const { dims } = reference
  if (dims.length !== 2 || elementCount(dims) !== elementCount(candidate.dims)) return false
  if (!reference.read || !candidate.read) return false
  const turned = { ...candidate, dims, flipped: !candidate.flipped, stepRule: undefined }
  return !(await measure({ ...reference, stepRule: undefined }, turned, { signal })).distance.isOff
}

const percent = (share: number): string => `${formatNumber(100 * share)}%`

function describeSteps(pair: [Weight, Weight], { sizes, error }: WeightDistance, steps: MeasuredWeight['steps']): Said {
  const [reference, candidate] = pair.map(({ type }, side) => {
    if (!steps[side]?.isOff) return `${type}, rms ${formatNumber(sizes[side]!)}`
    const { tooLarge, scales, factor } = steps[side]
    const which =
      scales === 1
        ? 'its scale is'
        : `${formatCount(tooLarge)} of the ${formatCount(scales)} scales read ${tooLarge === 1 ? 'is' : 'are'}`
    return `${type}, ${percent(error)} off, since ${which} ${tooLarge > 1 ? 'up to ' : ''}${formatNumber(factor, 2)} times too large`
  })
  return { reference: reference!, candidate: candidate!, size: error }
}

async function describe(ours: Weight, theirs: Weight, distance: WeightDistance, reading: WeightReading): Promise<Said> {
  const { sizes, error, example, notFinite, gain, valuesOff, isMostlyKept } = distance
  const size = notFinite > 0 ? Infinity : error
  if (example && distance.count <= 8) {
    const [reference, candidate] = [ours, theirs].map((weight) => {
      const { values, steps } = weight.read!(0, distance.count)
      const shown = Array.from(values, (value, at) => (steps[at] ? formatNumber(value, 6) : String(value)))
      return shown.length === 1 ? shown[0]! : `[${shown.join(', ')}]`
    })
    return { reference: reference!, candidate: candidate!, size }
  }

  const how = async (): Promise<string> => {
    if (notFinite > 0)
      return `${plural(notFinite, 'value')} read ${notFinite === 1 ? 'is' : 'are'} NaN or infinite on one side alone`
    if (sizes[1] === 0) return 'zeroed'
    if (sizes[0] === 0) return `rms ${formatNumber(sizes[1])}`
    if (distance.isMultiple && Math.abs(gain - 1) > error / 4 && distance.piecesOff % distance.pieces === 0)
      return `scaled by ${formatNumber(gain, Math.abs(gain - 1) < 0.01 ? 6 : 3)}`
    if (await isTransposed(ours, theirs, reading)) return 'transposed'
    const inValues = (): string => {
      const [from, to] = example!.map((value) => formatNumber(value))
      return `off in ${formatCount(valuesOff)} of the ${formatCount(distance.count)} values read, ${valuesOff > 1 ? 'at worst ' : ''}with ${to} for ${from}`
    }
    if (example && isMostlyKept && valuesOff <= 8) return inValues()
    if (distance.unexplained > 0.9 && !isMostlyKept)
      return `unrelated values of rms ${formatNumber(sizes[1])}, as if shuffled or replaced`
    if (distance.piecesOff > 0 && distance.piecesOff < distance.pieces / 2)
      return `off in ${formatCount(distance.piecesOff)} of the ${formatCount(distance.pieces)} places read`
    if (example && isMostlyKept && (valuesOff < distance.count / 10 || distance.unexplained > 0.9)) return inValues()
    return `${percent(error)} off, where rounding gives ${percent(distance.noise)}`
  }
  return { reference: `${ours.type}, rms ${formatNumber(sizes[0])}`, candidate: `${theirs.type}, ${await how()}`, size }
}
