import { GateInputError } from '../../base/errors.ts'
import { describeValue, listNames, printable } from '../../base/text.ts'
import { type Flaw, isTensorLike, namedEntries, showDims, toTypedTensor, type TypedTensor } from './operand.ts'

export interface AlignedOutput {
  /** Absent for a lone tensor. */
  name?: string | undefined
  candidate: TypedTensor
  reference: TypedTensor
}

/** Pairs the outputs by name, in the reference's order. A flawed reference throws; a flawed candidate is returned. */
export function alignOutputs(candidate: unknown, reference: unknown): AlignedOutput[] | Flaw {
  const references = new Map<string | undefined, TypedTensor>()
  for (const [name, value] of members('reference', reference)) {
    const tensor = toTypedTensor(value)
    if ('flaw' in tensor) throw new GateInputError(`${whose('reference', name)} ${tensor.flaw}`)
    references.set(name, tensor)
  }
  if (![...references.values()].some(({ data }) => data.length > 0)) {
    throw new GateInputError('the reference is empty, so there is nothing to compare')
  }

  const candidates = members('candidate', candidate)
  const flaw = nameFlaw([...candidates.keys()], [...references.keys()])
  if (flaw) return { flaw }

  const aligned: AlignedOutput[] = []
  for (const name of inLayerOrder([...references.keys()])) {
    const expected = references.get(name)!
    const tensor = toTypedTensor(candidates.get(name))
    if ('flaw' in tensor) return { flaw: `${whose('candidate', name)} ${tensor.flaw}` }
    if (tensor.dims.join() !== expected.dims.join()) {
      const shapes = `has the shape ${showDims(tensor.dims)}, and the reference ${showDims(expected.dims)}`
      const isFlat = tensor.data.length === expected.data.length && [tensor, expected].some((t) => t.dims.length === 1)
      return { flaw: `${whose('candidate', name)} ${shapes}${isFlat ? '. Give a flat array as { data, dims }' : ''}` }
    }
    aligned.push({ name, candidate: tensor, reference: expected })
  }
  return aligned
}

export function whose(side: 'candidate' | 'reference', name: string | undefined): string {
  return name === undefined ? `the ${side}` : `the ${side}'s "${printable(name)}"`
}

function members(side: string, value: unknown): Map<string | undefined, unknown> {
  const found = isTensorLike(value) ? new Map([[undefined, value]]) : namedEntries(value)
  if (found) return found
  throw new GateInputError(`the ${side} must be a tensor, an array or an object of them, not ${describeValue(value)}`)
}

function nameFlaw(candidate: (string | undefined)[], reference: (string | undefined)[]): string | undefined {
  const [inCandidate, inReference] = [new Set(candidate), new Set(reference)]
  const list = (names: (string | undefined)[]): string => listNames(names as string[]) || 'none'
  if (inCandidate.has(undefined) !== inReference.has(undefined)) {
    return inCandidate.has(undefined)
      ? `the candidate is one tensor, and the reference has named outputs (${list(reference)})`
      : `the reference is one tensor, and the candidate has named outputs (${list(candidate)})`
  }
  const missing = reference.filter((name) => !inCandidate.has(name))
  const extra = candidate.filter((name) => !inReference.has(name))
  const faults = [missing.length > 0 && `lacks ${list(missing)}`, extra.length > 0 && `also has ${list(extra)}`]
  return faults.some(Boolean) ? `the outputs differ: the candidate ${faults.filter(Boolean).join(', and ')}` : undefined
}

// Writers such as safetensors sort their names, which puts layer 10 before layer 2.
function inLayerOrder(names: (string | undefined)[]): (string | undefined)[] {
  if (names.some((name, index) => index > 0 && name! < names[index - 1]!)) return names
  const padded = (name = ''): string => name.replace(/\d+/g, (digits) => digits.padStart(20, '0'))
  return names.sort((a, b) => (padded(a) < padded(b) ? -1 : 1))
}
