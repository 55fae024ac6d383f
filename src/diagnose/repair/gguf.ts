import type { Backend } from '../../backends/backend.ts'
import { otherFileOf } from '../../backends/other-file.ts'
import { readModel } from '../../backends/read-model.ts'
import { GateInputError } from '../../base/errors.ts'
import { sum } from '../../base/statistics.ts'
import { printable } from '../../base/text.ts'
import { decidesOutputs } from '../../formats/diff/gguf.ts'
import { diffValues } from '../../formats/diff/values.ts'
import { tensorsOf, writeMix } from '../../formats/gguf/mix.ts'
import { readTensorBytes } from '../../formats/model/bytes.ts'
import type { Model, ModelTensor } from '../../formats/model/model.ts'
import type { RepairFormat, Restorable } from './format.ts'
import { ggufRecipe, recipeNotes } from './gguf-recipe.ts'

const CHUNK_BYTES = 2 ** 22

/** The candidate's GGUF file, with tensors and settings of the reference's. */
export const ggufFormat: RepairFormat = async (sides, signal) => {
  const [ours, theirs] = [await ggufOf(sides.reference), await ggufOf(sides.candidate)]
  if (!ours || !theirs) return undefined
  const backend = otherFileOf(sides.candidate)
  if (!backend) {
    throw new GateInputError(
      `repair: ${printable(sides.candidate.name)} cannot be opened on another file. Give llamaCpp() or llamaServer() as the candidate.`,
    )
  }
  const [reference, candidate] = [await readModel(ours, { signal }), await readModel(theirs, { signal })]
  const architectures = [reference, candidate].map(({ metadata }) => String(metadata.get('general.architecture')))
  if (architectures[0] !== architectures[1])
    throw new GateInputError(`repair: the two files are other models, ${printable(architectures.join(' and '), 200)}`)

  const parts = [...otherKeys(reference, candidate), ...(await otherTensors(reference, candidate, signal))]
  const namesOf = (restored: Restorable[]): Set<string> => new Set(restored.map(({ name }) => name))
  const bytesOf = ({ files }: Model): number => sum(files.map(({ byteLength }) => byteLength))
  return {
    parts,
    // A place in a list stands for its key.
    partsOf: ({ where }) => parts.filter(({ name }) => name === where.replace(/\[.*/s, '')),
    extension: '.gguf',
    bytes: { reference: bytesOf(reference), candidate: bytesOf(candidate) },
    inputs: [...reference.files, ...candidate.files].map(({ path }) => path),
    write: (restored, path) => writeMix(path, candidate, reference, namesOf(restored)),
    backend,
    recipe: (restored) => ggufRecipe(reference, candidate, namesOf(restored)),
    notes: (restored, damaged = []) => recipeNotes([reference, candidate], namesOf(restored), [...namesOf(damaged)]),
  }
}

async function ggufOf(backend: Backend): Promise<string | undefined> {
  const model = (await backend.identity?.())?.files?.[0]
  return model && (/\.gguf$/i.test(model) || otherFileOf(backend)) ? model : undefined
}

function otherKeys({ metadata: ours }: Model, { metadata: theirs }: Model): Restorable[] {
  return [...new Set([...ours.keys(), ...theirs.keys()])]
    .filter((key) => decidesOutputs(key) && diffValues(key, ours.get(key), theirs.get(key)).length > 0)
    .map((name) => ({ name, bytes: 0 }))
}

async function otherTensors(reference: Model, candidate: Model, signal: AbortSignal): Promise<Restorable[]> {
  const [ours, theirs] = [tensorsOf(reference), tensorsOf(candidate)]
  const parts: Restorable[] = []
  for (const name of new Set([...theirs.keys(), ...ours.keys()])) {
    signal.throwIfAborted()
    const [a, b] = [ours.get(name), theirs.get(name)]
    if (!a || !b || !(await areEqual(a, b)))
      parts.push({ name, bytes: Math.max(0, (a?.byteLength ?? 0) - (b?.byteLength ?? 0)) })
  }
  return parts
}

async function areEqual(a: ModelTensor, b: ModelTensor): Promise<boolean> {
  if (a.type !== b.type || a.byteLength !== b.byteLength || a.dims.join() !== b.dims.join()) return false
  for (let start = 0; start < a.byteLength; start += CHUNK_BYTES) {
    const range = { start, end: Math.min(start + CHUNK_BYTES, a.byteLength) }
    if (Buffer.compare(await readTensorBytes(a, range), await readTensorBytes(b, range)) !== 0) return false
  }
  return true
}
