import { existsSync } from 'node:fs'
import { basename } from 'node:path'
import { GateInputError } from '../../base/errors.ts'
import { unknownName } from '../../base/options.ts'
import { listNames } from '../../base/text.ts'
import { runtimeVersion } from '../../formats/peer.ts'
import type { Abilities, Backend } from '../backend.ts'
import { configLabels } from '../heads/classifier.ts'
import { findBeside, readBeside, resolveModelFile } from '../model-file.ts'
import { loadTokenizer, tokenizerFile } from '../tokenizer.ts'
import type { Graph, Port } from './graph.ts'
import { imageAbilities, takesImages } from './image.ts'
import { checkOnnxOptions, type OnnxOptions } from './options.ts'
import { isCpuProvider, loadOnDevice } from './placement.ts'
import { textAbilities } from './text.ts'

/**
 * An ONNX model on ONNX Runtime. Any graph has `run`. One that reads token ids or pixels also classifies, embeds or
 * scores tokens, as its output allows.
 */
export function onnx(options: OnnxOptions): Backend {
  checkOnnxOptions(options)
  const { model, tokenizer, name = basename(model), executionProvider, exampleFeeds: _, ...settings } = options
  const device = executionProvider ? (isCpuProvider(executionProvider) ? 'cpu' : 'gpu') : options.device
  return {
    name,
    ...(device && { device }),
    async open({ device: request, signal }) {
      const path = await resolveModelFile(model, signal)
      const { graph, device } = await loadOnDevice(path, request, options)
      try {
        const abilities = await modelAbilities(graph, options, signal)
        const run: Abilities['run'] = (feeds) => graph.run(feeds)
        return { ...abilities, device, run, inputPorts: graph.inputs, close: () => graph.release() }
      } catch (error) {
        await graph.release()
        throw error
      }
    },
    identity: async () => ({
      ...runtimeVersion('onnxruntime-node'),
      files: [model, ...(tokenizer ? [tokenizerFile(tokenizer)] : []), ...(await filesBeside(options))],
      settings: { ...settings, executionProvider },
    }),
    variations: () => ({
      [options.threads === 1 ? 'two threads' : 'one thread']: onnx({
        ...options,
        threads: options.threads === 1 ? 2 : 1,
      }),
      'no graph optimisation': onnx({
        ...options,
        sessionOptions: { ...options.sessionOptions, graphOptimizationLevel: 'disabled' },
      }),
    }),
  }
}

async function modelAbilities(graph: Graph, options: OnnxOptions, signal: AbortSignal): Promise<Abilities> {
  const { model } = options
  const ids =
    graph.inputs.find(({ name }) => /input_ids/.test(name)) ?? (options.tokenizer ? graph.inputs[0] : undefined)
  const tokenizer = ids && (options.tokenizer ?? (await findBeside(model, 'tokenizer.json', signal)))
  if (ids && tokenizer) {
    const config = await readBeside(model, 'config.json', signal)
    const output = outputOf(graph, options)
    return textAbilities({ graph, ids, output, config, tokenizer: await loadTokenizer(tokenizer, signal) }, options)
  }

  const [pixels, ...others] = graph.inputs
  const classifies =
    options.output !== undefined || graph.outputs.length === 1 || graph.outputs.some(({ name }) => name === 'logits')
  if (!pixels || others.length > 0 || !takesImages(pixels) || !classifies) return {}
  const labels = options.labels ?? configLabels(await readBeside(model, 'config.json', signal))
  return imageAbilities({ graph, pixels, output: outputOf(graph, options), labels }, options.image)
}

function outputOf({ outputs }: Graph, { output }: OnnxOptions): Port {
  const names = outputs.map(({ name }) => name)
  const usual = ['logits', 'sentence_embedding', 'last_hidden_state', 'token_embeddings'].find((name) =>
    names.includes(name),
  )
  const name = output ?? usual ?? (names.length === 1 ? names[0] : undefined)
  if (name === undefined) throw new GateInputError(`onnx: give output, to choose among ${listNames(names)}`)
  if (!names.includes(name)) throw unknownName('onnx', 'output', name, names)
  return outputs[names.indexOf(name)]!
}

/** The other files that shape a local model's outputs. Those of an `hf:` model are fixed by its snapshot. */
async function filesBeside({ model, tokenizer }: OnnxOptions): Promise<string[]> {
  if (model.startsWith('hf:')) return []
  const names = ['config.json', ...(tokenizer ? [] : ['tokenizer.json'])]
  const found = await Promise.all(names.map((name) => findBeside(model, name)))
  const weights = [`${model}_data`, `${model}.data`].filter((path) => existsSync(path))
  return [...weights, ...found.filter((path) => path !== undefined)]
}
