import { existsSync } from 'node:fs'
import { basename, resolve } from 'node:path'
import { GateInputError } from '../../base/errors.ts'
import { unknownName } from '../../base/options.ts'
import { listNames } from '../../base/text.ts'
import type { Abilities, Backend, OpenContext } from '../backend.ts'
import { readBrowser } from '../browser/options.ts'
import { findBeside, readBeside, resolveModelFile } from '../model-file.ts'
import { loadTokenizer, type Tokenizer, tokenizerFile } from '../tokenizer.ts'
import { type GraphEngine, nodeEngine } from './engine.ts'
import { externalFiles, fetchWholeModel } from './external-data.ts'
import type { Graph, Port } from './graph.ts'
import { imageAbilities, takesImages } from './image.ts'
import { PREPROCESSOR } from './image-steps.ts'
import { checkOnnxOptions, type OnnxOptions, refuseUnfitOptions } from './options.ts'
import { isCpuProvider } from './providers.ts'
import { onlyRuns } from './refusing.ts'
import { sentenceFileNames } from './sentence-files.ts'
import { withGraphSide } from './side.ts'
import { textAbilities, type TextModel } from './text.ts'
import { webEngine } from './web-engine.ts'

/**
 * An ONNX model on ONNX Runtime. Any graph has `run`. One that reads token ids or pixels also classifies, ranks, tags,
 * embeds or scores tokens, as its output allows.
 */
export function onnx(options: OnnxOptions): Backend {
  checkOnnxOptions(options)
  const { executionProvider, sessionOptions } = options
  const engine = engineOf(options)
  // A search opens the model once for each node, and starts with `fetch`.
  let tokenizer: Tokenizer | undefined
  const load: typeof loadTokenizer = async (...args) => (tokenizer ??= await loadTokenizer(...args))
  return withGraphSide(backendOn(options.model, options), {
    async fetch(signal) {
      tokenizer = undefined
      const { path, release } = await fetchWholeModel(options, signal)
      const letGo = engine.hold?.(signal)
      return { path, release: () => Promise.resolve(letGo?.()).then(release) }
    },
    engine: { executionProvider, sessionOptions, browser: engine.settings },
    load: (path, device) => engine.loadAsOn(path, device),
    around: (graph, inOnePass) => ({
      name: nameOf(options),
      async open(context) {
        const decoding = inOnePass ? 'one-pass' : options.decoding
        return graphAbilities(
          await resolveModelFile(options.model),
          graph,
          { ...options, decoding },
          { ...context, load },
        )
      },
    }),
    withFile: (path) => backendOn(path, { ...options, name: basename(path) }),
  })
}

function engineOf(options: OnnxOptions): GraphEngine {
  const browser = readBrowser('onnx', options.browser)
  return browser ? webEngine(options, browser) : nodeEngine(options)
}

const NOT_SETTINGS = ['model', 'tokenizer', 'name', 'executionProvider', 'exampleFeeds', 'browser']

const nameOf = ({ name, model, browser }: OnnxOptions): string =>
  name ?? `${basename(model)}${browser ? ' in the browser' : ''}`

/** `file` holds the graph, and `options.model` says beside which model its other files are. */
function backendOn(file: string, options: OnnxOptions): Backend {
  const { tokenizer, executionProvider } = options
  const engine = engineOf(options)
  const device = executionProvider ? (isCpuProvider(executionProvider) ? 'cpu' : 'gpu') : options.device
  const { intraOpNumThreads, ...otherSessionOptions }: Record<string, unknown> = { ...options.sessionOptions }
  const isSingle = (intraOpNumThreads ?? options.threads) === 1
  return {
    name: nameOf(options),
    ...(device && { device }),
    async open(context) {
      const { path, release } = await fetchWholeModel({ ...options, model: file }, context.signal)
      let loaded: Graph | undefined
      const close = async (): Promise<void> => {
        await loaded?.release()
        await release()
      }
      try {
        const { graph, device } = await engine.open(path, context)
        loaded = graph
        return { ...(await graphAbilities(path, graph, options, context)), device, close }
      } catch (error) {
        await close()
        throw error
      }
    },
    async identity() {
      const { main, steps } = await filesBeside(options)
      const settings = Object.entries(options).filter(([name]) => !NOT_SETTINGS.includes(name))
      return {
        ...(await engine.versions()),
        files: [file, ...(tokenizer ? [tokenizerFile(tokenizer)] : []), ...main, ...steps],
        found: { beside: steps },
        settings: {
          ...Object.fromEntries(settings),
          executionProvider,
          ...(engine.settings && { browser: engine.settings }),
        },
      }
    },
    variations: () => ({
      [isSingle ? 'two threads' : 'one thread']: onnx({
        ...options,
        threads: isSingle ? 2 : 1,
        ...(intraOpNumThreads !== undefined && { sessionOptions: otherSessionOptions }),
      }),
      'no graph optimisation': onnx({
        ...options,
        sessionOptions: { ...options.sessionOptions, graphOptimizationLevel: 'disabled' },
      }),
    }),
  }
}

type GraphContext = OpenContext & Pick<TextModel, 'load'>

async function graphAbilities(
  path: string,
  graph: Graph,
  options: OnnxOptions,
  context: GraphContext,
): Promise<Abilities> {
  const run: Abilities['run'] = (feeds) => graph.run(feeds)
  return { ...(await modelAbilities(path, graph, options, context)), run, inputPorts: graph.inputs }
}

async function modelAbilities(
  path: string,
  graph: Graph,
  options: OnnxOptions,
  context: GraphContext,
): Promise<Abilities> {
  const { model } = options
  const { signal, load } = context
  const output = outputOf(graph, options)
  const ids =
    graph.inputs.find(({ name }) => /input_ids/.test(name)) ?? (options.tokenizer ? graph.inputs[0] : undefined)
  const tokenizer = ids && (options.tokenizer ?? (await findBeside(model, 'tokenizer.json', signal)))
  if (ids && tokenizer) {
    const names = listNames(graph.outputs.map(({ name }) => name))
    if (!output) return onlyRuns(new GateInputError(`onnx: give output, to choose among ${names}`))
    const config = await readBeside(model, 'config.json', signal)
    return textAbilities({ path, graph, ids, output, config, tokenizer, load }, options, context)
  }

  const [pixels, ...others] = graph.inputs
  const classifies = options.output !== undefined || graph.outputs.length === 1 || output?.name === 'logits'
  if (!pixels || others.length > 0 || !takesImages(pixels) || !output || !classifies) {
    refuseUnfitOptions('tensors', options)
    return {}
  }
  const config = await readBeside(model, 'config.json', signal)
  const preprocessor = await readBeside(model, PREPROCESSOR, signal)
  return imageAbilities({ path, graph, pixels, output, config, preprocessor }, options)
}

function outputOf({ outputs }: Graph, { output, pooling }: OnnxOptions): Port | undefined {
  const names = outputs.map(({ name }) => name)
  if (output !== undefined && !names.includes(output)) throw unknownName('onnx', 'output', output, names)
  const states = ['last_hidden_state', 'token_embeddings']
  // The user's own pooling needs the states that the graph's pooling starts from.
  const usual = ['logits', ...(pooling ? [...states, 'sentence_embedding'] : ['sentence_embedding', ...states])]
  const name = output ?? usual.find((one) => names.includes(one)) ?? (names.length === 1 ? names[0] : undefined)
  return outputs.find((one) => one.name === name)
}

const BESIDE_TOKENIZER = ['tokenizer_config.json', 'chat_template.jinja']

/** The other files that shape a model's outputs. Of what is on the hub, only a model's weights. */
async function filesBeside(options: OnnxOptions): Promise<Record<'main' | 'steps', string[]>> {
  const { model, tokenizer } = options
  const external = await externalFiles(options)
  const find = async (names: string[], file = model): Promise<string[]> => {
    const paths = file.startsWith('hf:') ? [] : await Promise.all(names.map((name) => findBeside(file, name)))
    return paths.filter((path) => path !== undefined)
  }
  const ofTokenizer = tokenizer ? await find(BESIDE_TOKENIZER, tokenizerFile(tokenizer)) : []
  if (model.startsWith('hf:')) return { main: [], steps: [...external, ...ofTokenizer] }
  const weights = [`${model}_data`, `${model}.data`].filter((path) => existsSync(path))
  return {
    main: [...weights, ...(await find(['config.json', ...(tokenizer ? [] : ['tokenizer.json'])]))],
    // The first release did not hash these, so its recordings lack them.
    steps: [
      ...external.filter((path) => !weights.some((one) => resolve(one) === resolve(path))),
      ...(await find([
        PREPROCESSOR,
        'generation_config.json',
        ...(tokenizer ? [] : BESIDE_TOKENIZER),
        ...(await sentenceFileNames(model)),
      ])),
      ...ofTokenizer,
    ],
  }
}
