import { namedEntries } from '../../base/tensor.ts'
import { describeValue, listNames, printable } from '../../base/text.ts'
import { EMPTY_REFERENCE, type Flaw, isFlaw } from '../flaw.ts'
import { isTensorLike, showDims, toTypedTensor, type TypedTensor } from './operand.ts'

/** Tensors by name. A lone one has the name `undefined`. */
export type Outputs = Map<string | undefined, TypedTensor | Flaw>

export interface AlignedOutput {
  name: string | undefined
  candidate: TypedTensor
  reference: TypedTensor
}

export function readOutputs(raw: unknown): Outputs | Flaw {
  const members = isTensorLike(raw) ? new Map([[undefined, raw]]) : namedEntries(raw)
  if (members)
    return new Map(Array.from<[string | undefined, unknown]>(members).map(([name, one]) => [name, toTypedTensor(one)]))
  return { flaw: `must be a tensor, an array or an object of them, not ${describeValue(raw)}`, wrongType: true }
}

/** Pairs the outputs by name, in the reference's order. */
export function alignOutputs(candidates: Outputs, references: Outputs): AlignedOutput[] | Flaw {
  for (const [name, tensor] of references)
    if (isFlaw(tensor)) return { ...flawOf(name, tensor.flaw), inReference: true }
  if (![...references.values()].some((tensor) => !isFlaw(tensor) && tensor.data.length > 0)) return EMPTY_REFERENCE
  const flaw = nameFlaw([...candidates.keys()], [...references.keys()])
  if (flaw) return flaw

  const aligned: AlignedOutput[] = []
  for (const name of inLayerOrder([...references.keys()])) {
    const [candidate, reference] = [candidates.get(name)!, references.get(name) as TypedTensor]
    if (isFlaw(candidate)) return flawOf(name, candidate.flaw)
    if (candidate.dims.join() !== reference.dims.join()) {
      const shapes = `has the shape ${showDims(candidate.dims)}, and the reference ${showDims(reference.dims)}`
      const isFlat =
        candidate.data.length === reference.data.length && [candidate, reference].some(({ dims }) => dims.length === 1)
      return flawOf(name, `${shapes}${isFlat ? '. Give a flat array as { data, dims }' : ''}`)
    }
    aligned.push({ name, candidate, reference })
  }
  return aligned
}

export function flawOf(name: string | undefined, flaw: string): Flaw {
  return { flaw: name === undefined ? flaw : `'s "${printable(name)}" ${flaw}` }
}

function nameFlaw(candidate: (string | undefined)[], reference: (string | undefined)[]): Flaw | undefined {
  const [inCandidate, inReference] = [new Set(candidate), new Set(reference)]
  const list = (names: (string | undefined)[]): string => listNames(names as string[]) || 'none'
  if (inCandidate.has(undefined) !== inReference.has(undefined)) {
    return inCandidate.has(undefined)
      ? { flaw: `is one tensor, and the reference has named outputs (${list(reference)})` }
      : { lead: 'the reference is one tensor, and ', flaw: `has named outputs (${list(candidate)})` }
  }
  const missing = reference.filter((name) => !inCandidate.has(name))
  const extra = candidate.filter((name) => !inReference.has(name))
  const flaws = [missing.length > 0 && `lacks ${list(missing)}`, extra.length > 0 && `also has ${list(extra)}`]
  return flaws.some(Boolean) ? { lead: 'the outputs differ: ', flaw: flaws.filter(Boolean).join(', and ') } : undefined
}

// Writers such as safetensors sort their names, which puts layer 10 before layer 2.
function inLayerOrder(names: (string | undefined)[]): (string | undefined)[] {
  if (names.some((name, index) => index > 0 && name! < names[index - 1]!)) return names
  const padded = (name = ''): string => name.replace(/\d+/g, (digits) => digits.padStart(20, '0'))
  return names.sort((a, b) => (padded(a) < padded(b) ? -1 : 1))
}
