import { listNames, printable } from '../../base/text.ts'
import { EMPTY_REFERENCE, type Flaw, isFlaw } from '../flaw.ts'
import { type Outputs, unstack } from './named.ts'
import { showDims, type TypedTensor } from './operand.ts'

export interface AlignedOutput {
  name: string | undefined
  candidate: TypedTensor
  reference: TypedTensor
}

/** Pairs the outputs by name, in the reference's order. */
export function alignOutputs(ours: Outputs, theirs: Outputs, mayBeEmpty = false): AlignedOutput[] | Flaw {
  for (const [name, tensor] of theirs) if (isFlaw(tensor)) return { ...flawOf(name, tensor.flaw), inReference: true }
  if (theirs.size === 0 || (!mayBeEmpty && isEmpty(theirs) && isEmpty(ours))) return EMPTY_REFERENCE
  const [candidates, references] = [unstack(ours, theirs), unstack(theirs, ours)]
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

const isEmpty = (outputs: Outputs): boolean =>
  [...outputs.values()].every((tensor) => isFlaw(tensor) || tensor.data.length === 0)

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
