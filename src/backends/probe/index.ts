import { createHash } from 'node:crypto'
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import { checkOptions, is } from '../../base/options.ts'
import { writeAtomically } from '../../formats/files.ts'
import { writeGguf } from '../../formats/gguf/write.ts'
import { encodeOnnx } from '../../formats/onnx/write.ts'
import { GGUF_METADATA, ggufTensors } from './gguf.ts'
import { type ProbeCase, probeCases, probeTexts } from './inputs.ts'
import { onnxGraph } from './onnx.ts'
import { tokenizerJson } from './vocabulary.ts'
import { probeWeights } from './weights.ts'

export interface ProbeOptions {
  /** How sure the model is. The default, 2.5, gives the right byte about 0.95; a lower gain gives softer probabilities. */
  gain?: number
}

export interface ProbeModel {
  /** The path of the model for `llamaCpp()`. */
  gguf: string
  /** The path of the same weights as an ONNX graph: `input_ids` in, `logits` out. */
  onnx: string
  /** The path of its Hugging Face tokenizer.json. A token is a byte. */
  tokenizer: string
  /** Cases for `classify`, each with its right answer. */
  cases: ProbeCase[]
  /** Texts for forced scoring: a line and its repeat, which the model predicts. */
  texts: string[]
  /** The shared-document gate's short scenarios, in the form that this model can answer. */
  scenarios: ('probe-support' | 'probe-mixed')[]
}

/**
 * A tiny transformer with constructed weights, for testing a runtime with no download. It finds the earlier place where
 * the last seven bytes occurred, and continues from there. Its files are written once, into the user's cache folder.
 */
export async function probeModel(options: ProbeOptions = {}): Promise<ProbeModel> {
  checkOptions('probeModel', options, { gain: is.positive })
  const weights = probeWeights(options.gain ?? 2.5)
  const graph = await encodeOnnx(onnxGraph(weights))
  const vocabulary = tokenizerJson()

  // Named by content, so that no version of this package reads another's files.
  const digest = createHash('sha256').update(graph).update(vocabulary).update(JSON.stringify(GGUF_METADATA))
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache')
  const folder = resolve(cache, 'vitest-model-gates', 'probe', digest.digest('hex').slice(0, 12))
  const cached = async (name: string, write: (path: string) => Promise<void>): Promise<string> => {
    const path = join(folder, name)
    if (!existsSync(path)) await write(path)
    return path
  }

  return {
    gguf: await cached('probe.gguf', (path) => writeGguf(path, GGUF_METADATA, ggufTensors(weights))),
    onnx: await cached('probe.onnx', (path) => writeAtomically(path, graph)),
    tokenizer: await cached('tokenizer.json', (path) => writeAtomically(path, vocabulary)),
    cases: probeCases(),
    texts: probeTexts(),
    scenarios: ['probe-support', 'probe-mixed'],
  }
}
