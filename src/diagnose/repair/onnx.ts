import { GateInputError } from '../../base/errors.ts'
import { listNames } from '../../base/text.ts'
import { dataFileOf, writeOnnx } from '../../formats/onnx/write-model.ts'
import { opsetOf, pairGraphs } from '../graph/pair.ts'
import type { GraphPart } from '../graph/parts.ts'
import { splice } from '../graph/splice.ts'
import { withInner } from '../graph/wiring.ts'
import type { RepairFormat, Restorable } from './format.ts'
import { isConverted, onnxRecipe } from './onnx-recipe.ts'

/** The candidate's graph, with nodes of the reference's spliced in. */
export const onnxFormat: RepairFormat = async (sides, signal) => {
  const pair = await pairGraphs(sides, signal)
  if (!pair) return undefined
  if (pair.strangers) {
    await pair.close()
    throw new GateInputError(
      'repair: the two graphs share no names for their inner values, so they cannot be spliced. Give the file that the candidate was made from as the reference.',
    )
  }
  const [reference, candidate] = [pair.reference.file, pair.candidate.file]
  const opsets = [opsetOf(pair.reference), opsetOf(pair.candidate)]
  const differing = pair.parts.filter(({ differs }) => differs)
  const left = opsets[0] === opsets[1] ? [] : differing.filter((part) => !isConverted(pair, part) && isRespelled(part))
  const byPart = new Map<Restorable, GraphPart>(
    differing
      .filter((part) => !left.includes(part))
      .map((part) => [{ name: part.name, bytes: Math.max(0, part.bytes) }, part]),
  )
  const partsOf = (restored: Restorable[]): GraphPart[] => restored.map((one) => byPart.get(one)!)
  const external = candidate.dataFiles.length > 0
  return {
    parts: [...byPart.keys()],
    extension: '.onnx',
    bytes: { reference: reference.bytes, candidate: candidate.bytes },
    inputs: [reference, candidate].flatMap(({ path, dataFiles }) => [path, ...dataFiles]),
    outputs: (path) => [path, dataFileOf(path)],
    async write(restored, path) {
      const model = restored.length > 0 ? splice(pair, partsOf(restored)) : candidate.model
      return (await writeOnnx(path, model, { external })).bytes
    },
    backend: (path) => pair.candidate.side.withFile(path),
    partsOf({ where, node }) {
      // A weight is named with one of the nodes that read it.
      const holding = differing.filter(
        ({ nodes, weights }) =>
          weights.some((name) => where === `${name} of ${node}`) ||
          [...nodes.reference, ...nodes.candidate]
            .flatMap(withInner)
            .some((one) => (one.name || one.output[0]) === node),
      )
      if (holding.some((part) => left.includes(part))) return []
      return [...byPart].flatMap(([one, part]) => (holding.includes(part) ? one : []))
    },
    recipe: (restored) => onnxRecipe(pair, partsOf(restored)).recipe,
    notes: (restored) => [
      ...onnxRecipe(pair, partsOf(restored)).notes,
      ...(left.length > 0
        ? [
            `the graphs are of opsets ${opsets.join(' and ')}, so these could not be restored: ${listNames(left.map(({ name }) => name))}`,
          ]
        : []),
      ...(restored.length > 0 && pair.candidate.inputs.some(({ name }) => /input_ids|pixel_values/.test(name))
        ? ["it was judged with the candidate's tokenizer and config files. Ship those beside it"]
        : []),
    ],
    close: () => pair.close(),
  }
}

/** A later opset can take as an input what an earlier one took as an attribute, and then refuses the earlier node. */
function isRespelled({ nodes: { reference, candidate } }: GraphPart): boolean {
  return reference.some((theirs) =>
    candidate.some((ours) => ours.opType === theirs.opType && ours.input.length > theirs.input.length),
  )
}
