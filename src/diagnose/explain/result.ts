import type { AgreementResult } from '../../gates/agreement/gate.ts'

export interface DisagreementCause {
  /** It holds the setting's, tensor's or node's own name. */
  where: string
  evidence: string
  /** The step that found it. */
  stage: 'diff' | 'input' | 'batching' | 'settings' | 'nodes' | 'run'
  /** In an ONNX graph: the reference's name for the node. */
  node?: string | undefined
  /** The gate's figure with only this node taken from the candidate, over the figure with all of them. In a GGUF file: what the difference adds to that figure. */
  share?: number | undefined
}

/** A node of the reference, with what stands for it in the candidate. */
export interface NodeError {
  name: string
  op: string
  /** Its place among the reference's nodes, from 0. */
  position: number
  /** The relative RMS error of its output when it is fed the reference's values. `null` is infinite or NaN. */
  added: number | null
  /** The same in the whole candidate, with what reaches it from earlier nodes. */
  reached: number | null
  /** Absent on a node that was not tried alone. */
  share?: number | undefined
}

export interface Explanation {
  /** The gate's own verdict. */
  pass: boolean
  /** Likeliest first. */
  causes: DisagreementCause[]
  /** At most 25 lines. */
  message: string
  /** What was not searched, and why. */
  notes: string[]
  /** The limit whose figure the shares are of. */
  figure: string | null
  /** Along the graph. Empty unless both sides are ONNX graphs that share names. */
  nodes: NodeError[]
  processor: string
  instruction_sets: string[]
  /** Of the choice of cases on which nodes are tried. */
  seed: number
  /** The gate's result on all the cases. `null` when the candidate does not load. */
  gate: AgreementResult | null
}
