import { elementCount } from '../../../base/tensor.ts'
import { formatCount, listNames, plural } from '../../../base/text.ts'
import { ABSENT, type DiffFindings, type ModelDifference } from '../difference.ts'
import type { WeightPair } from '../weights.ts'
import { diffAttributes } from './attributes.ts'
import type { GraphConstant } from './constants.ts'
import { NodePairs } from './pair-nodes.ts'
import type { PlainGraph } from './plain-graph.ts'
import { baseName, type GraphOperand, labelOf, type PlainNode, showOperand as show } from './plain-node.ts'

/** With more nodes added, removed or rewired than this, the graph was rewritten, and they are not listed one by one. */
const MOST_EDITS = 8
const COMMUTATIVE = ['Add', 'Mul', 'And', 'Or', 'Equal', 'Max', 'Min', 'Sum']
const LEAST_WEIGHT = 16

type Operands = (GraphOperand | undefined)[]

/** Adds the operators, attributes and connections that differ, and gives the constants in pairs. */
export function diffGraphs(reference: PlainGraph, candidate: PlainGraph, found: DiffFindings): WeightPair[] {
  const pairs = new NodePairs(reference, candidate)
  const changed: ModelDifference[] = []
  const edits: ModelDifference[] = []
  const constants: { pair: WeightPair; owner: PlainNode | undefined }[] = []
  const at = (node: PlainNode, what: string, ours: string, theirs: string): ModelDifference => ({
    where: `${labelOf(node)}${what}`,
    reference: ours,
    candidate: theirs,
    area: 'graph',
    node: labelOf(node),
  })

  // A node that only one side has is named itself, and not again where it is read.
  const isLone = (node: PlainNode | undefined): boolean => !!node && !pairs.partners.has(node) && !pairs.taken.has(node)
  const isSame = ([ours, theirs]: Operands): boolean =>
    isLone(ours?.node) ||
    isLone(theirs?.node) ||
    (ours?.node
      ? pairs.partners.get(ours.node) === theirs?.node && ours.port === theirs?.port
      : !theirs?.node && ours?.input === theirs?.input && !ours?.constant === !theirs?.constant)

  function addConstants([ours, theirs]: Operands, owner?: PlainNode): void {
    if (!ours?.constant || !theirs?.constant) return
    const { name } = ours.constant
    const place = owner ? { where: `${name} of ${labelOf(owner)}`, node: labelOf(owner) } : { where: name }
    const area = isWeight(ours.constant) ? 'weights' : 'graph'
    constants.push({ pair: { ...place, area, reference: ours.constant, candidate: theirs.constant }, owner })
  }

  for (const node of reference.nodes) {
    const other = pairs.partners.get(node)
    if (!other) continue
    if (node.op !== other.op) (pairs.named.has(node) ? changed : edits).push(at(node, ': operator', node.op, other.op))
    else
      for (const one of diffAttributes(node, other))
        changed.push(at(node, `: ${one.where}`, one.reference, one.candidate))

    const zip = (inputs: Operands): Operands[] =>
      Array.from({ length: Math.max(node.inputs.length, inputs.length) }, (_, port) =>
        pairs.aligned(node.inputs[port], inputs[port]),
      )
    // Constants stand last in an Add or a Mul, and another operator may have taken its place.
    const mayTurn = COMMUTATIVE.includes(node.op) || node.op !== other.op
    const turned = mayTurn && !zip(other.inputs).every(isSame) && zip(other.inputs.toReversed())
    const inputs = turned && turned.every(isSame) ? turned : zip(other.inputs)
    for (const [port, operands] of inputs.entries()) {
      if (isSame(operands)) addConstants(operands, node)
      else if (node.op === other.op) edits.push(at(node, `: input ${port}`, show(operands[0]), show(operands[1])))
    }
  }
  for (const [name, output] of reference.outputs) {
    const operands = pairs.aligned(output, candidate.outputs.get(name))
    if (!operands[1] || isSame(operands)) addConstants(operands)
    else
      edits.push({ where: `output ${name}`, reference: show(operands[0]), candidate: show(operands[1]), area: 'graph' })
  }

  const [removed, added] = [reference, candidate].map(({ nodes }) =>
    nodes.filter((node) => isLone(node) && !pairs.folded.has(node)),
  ) as [PlainNode[], PlainNode[]]
  edits.unshift(
    ...removed.map((node) => at(node, '', node.op, ABSENT)),
    ...added.map((node) => at(node, '', ABSENT, node.op)),
  )

  for (const [node, coding] of pairs.folded)
    (reference.nodes.includes(node) ? candidate : reference).wiring.replaces(node, coding)
  if (pairs.folded.size > 0)
    found.notes.push(
      `only one side has ${listNames([...pairs.folded.keys()].map(labelOf), 2)}, which the other's calibrated ranges were taken to replace`,
    )

  const isRewritten = edits.length > MOST_EDITS
  const isSound = (node: PlainNode | undefined): boolean =>
    !isRewritten || (!!node && pairs.named.has(node) && node.op === pairs.partners.get(node)!.op)
  const sound = new Set(reference.nodes.filter((node) => !isRewritten || pairs.named.has(node)).map(labelOf))
  found.differences.push(...changed.filter(({ node }) => sound.has(node!)))
  found.differences.push(...(isRewritten ? [rewriting(reference, candidate, edits)] : edits))
  const paired = distinct(constants.filter(({ owner }) => isSound(owner)).map(({ pair }) => pair))
  return [...paired, ...byName(reference, candidate, paired, found)]
}

const isWeight = ({ dims, type }: GraphConstant): boolean => elementCount(dims) >= LEAST_WEIGHT && type !== 'int64'

/** A constant that several nodes read is compared once. */
function distinct(pairs: WeightPair[]): WeightPair[] {
  const seen = new Map<unknown, Set<unknown>>()
  return pairs.filter(({ reference, candidate }) => {
    const key = reference!.read ?? reference
    const others = seen.get(key) ?? new Set()
    const other = `${candidate!.name} ${reference!.flipped === candidate!.flipped}`
    const isNew = !others.has(other)
    seen.set(key, others.add(other))
    return isNew
  })
}

/** The weights of nodes that have no partner may have kept their names. */
function byName(reference: PlainGraph, candidate: PlainGraph, paired: WeightPair[], found: DiffFindings): WeightPair[] {
  const weightsOf = ({ nodes }: PlainGraph): Map<string, GraphConstant> => {
    const all = nodes.flatMap(({ inputs }) => inputs.flatMap((input) => input?.constant ?? []))
    return new Map(all.filter(isWeight).map((weight) => [baseName(weight.name), weight]))
  }
  const [ours, theirs] = [weightsOf(reference), weightsOf(candidate)]
  for (const pair of paired) ours.delete(baseName(pair.reference!.name))
  // An exporter's serial numbers say nothing of what a weight is.
  for (const name of theirs.keys()) if (/(^|_)\d+$/.test(name)) theirs.delete(name)
  const left = [...ours.keys()].filter((name) => !theirs.has(name))
  if (left.length > 0)
    found.notes.push(
      `${plural(left.length, 'weight')} of the reference could not be found in the candidate's graph (${listNames(left, 2)})`,
    )
  return [...ours].flatMap(([name, weight]) =>
    theirs.has(name) ? { where: weight.name, reference: weight, candidate: theirs.get(name) } : [],
  )
}

function rewriting(reference: PlainGraph, candidate: PlainGraph, edits: ModelDifference[]): ModelDifference {
  const surplus = new Map<string, number>()
  for (const { op } of reference.nodes) surplus.set(op, (surplus.get(op) ?? 0) + 1)
  for (const { op } of candidate.nodes) surplus.set(op, (surplus.get(op) ?? 0) - 1)
  const side = ({ nodes }: PlainGraph, sign: number): string => {
    const more = [...surplus].filter(([, count]) => count * sign > 0).sort(([, a], [, b]) => (b - a) * sign)
    const listed = listNames(
      more.map(([op, count]) => `${formatCount(count * sign)} ${op}`),
      3,
    )
    return plural(nodes.length, 'node') + (listed && `, with more: ${listed}`)
  }
  return {
    where: `the graph, in ${formatCount(edits.length)} places from ${edits[0]!.where}`,
    reference: side(reference, 1),
    candidate: side(candidate, -1),
    area: 'graph',
  }
}
