import { diffValues, type ValueDifference } from '../values.ts'
import type { PlainNode } from './plain-node.ts'

/** Tools differ in whether they write a default out. These hold for every operator that has the attribute. */
const DEFAULTS: Record<string, unknown> = {
  allowzero: 0,
  approximate: 'none',
  auto_pad: 'NOTSET',
  beta: 1,
  ceil_mode: 0,
  count_include_pad: 0,
  dilations: 1,
  epsilon: 1e-5,
  fmod: 0,
  group: 1,
  keepdims: 1,
  noop_with_empty_axes: 0,
  pads: 0,
  saturate: 1,
  start: 0,
  stash_type: 1,
  storage_order: 0,
  strides: 1,
  training_mode: 0,
  transA: 0,
  transB: 0,
  upper: 1,
}

const OWN_DEFAULTS: Record<string, Record<string, unknown>> = {
  Flatten: { axis: 1 },
  Gather: { axis: 0 },
  HardSigmoid: { alpha: 0.2, beta: 0.5 },
  LayerNormalization: { axis: -1 },
  LeakyRelu: { alpha: 0.01 },
  LogSoftmax: { axis: -1 },
  MatMul: { alpha: 1 },
  Softmax: { axis: -1 },
  Split: { axis: 0 },
}

/** `where` is the attribute's name. */
export function diffAttributes(reference: PlainNode, candidate: PlainNode): ValueDifference[] {
  const defaults = { ...DEFAULTS, ...OWN_DEFAULTS[reference.op] }
  return Object.keys({ ...reference.attributes, ...candidate.attributes }).flatMap((name) => {
    const [ours, theirs] = [reference.attributes[name], candidate.attributes[name]]
    const usual = Object.hasOwn(defaults, name) ? defaults[name] : undefined
    const stated = ours ?? theirs
    const filled = usual !== undefined && Array.isArray(stated) ? stated.map(() => usual) : usual
    return diffValues(name, ours ?? filled, theirs ?? filled)
  })
}
