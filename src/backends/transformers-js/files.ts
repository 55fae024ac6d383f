// Which files a pipeline reads. Those of a repository come through this package's hub client, and so from one commit.
import { existsSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import { dirname, posix, relative, resolve } from 'node:path'
import { isRecord } from '../../base/errors.ts'
import { unknownName } from '../../base/options.ts'
import { printable } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import { readJson } from '../../formats/text-file.ts'
import type { BackendIdentity } from '../backend.ts'
import { cachedHubFile, locate } from '../hub/cache.ts'
import { downloadIfPresent } from '../hub/download.ts'
import { REPOSITORY } from '../hub/name.ts'
import { resolveModelFile } from '../model-file.ts'
import { externalFiles, fetchWholeModel, gather, hasSubgraphs, type WholeModel } from '../onnx/external-data.ts'
import { sentenceFileNames } from '../onnx/sentence-files.ts'
import { type Dtype, NAME, refusal, SUFFIXES, type TransformersJsOptions } from './options.ts'
import { taskOf } from './tasks.ts'

type Config = Record<string, unknown>

export interface ModelFiles {
  folder: string
  /** Where the graphs are, relative to `folder`. */
  subfolder: string
  config: Config
  /** Every file that the identity holds, relative to `folder`. */
  hashed: string[]
  release(): Promise<void>
}

const CONFIG = 'config.json'
const TOKENIZER = ['tokenizer.json', 'tokenizer_config.json']

/** A file of the model, as a path or an `hf:` name. */
export function fileOf({ model }: Pick<TransformersJsOptions, 'model'>, name: string): string {
  const onHub = REPOSITORY.test(model) && !existsSync(model)
  return `${onHub ? model.replace(/^(hf:)?/, 'hf:') : model.replace(/[\\/]+$/, '')}/${name}`
}

const onThisMachine = async (file: string): Promise<string | undefined> =>
  file.startsWith('hf:') ? cachedHubFile(file) : existsSync(file) ? file : undefined

const subfolderOf = ({ pipelineOptions }: TransformersJsOptions): string => pipelineOptions?.subfolder ?? 'onnx'

function graphNames(options: TransformersJsOptions, config: Config): string[] {
  const task = taskOf(options)
  if (task === 'automatic-speech-recognition' && config.is_encoder_decoder)
    return ['encoder_model', 'decoder_model_merged']
  if (task === 'text-generation' && (config.vision_config || config.audio_config))
    return ['embed_tokens', 'decoder_model_merged']
  return [options.pipelineOptions?.model_file_name ?? 'model']
}

/** The user's, or else that of config.json, or else the default of Transformers.js in Node. */
export function dtypesOf(options: TransformersJsOptions, config: Config, device = 'cpu'): Record<string, Dtype> {
  const own = config['transformers.js_config'] as
    | { dtype?: unknown; device_config?: Record<string, Config> }
    | undefined
  const { dtype = 'auto' } = options
  const stated = dtype === 'auto' ? (own?.device_config?.[device]?.dtype ?? own?.dtype) : dtype
  const entries = graphNames(options, config).map((graph) => {
    const one = isRecord(stated) ? stated[graph] : stated
    return [graph, Object.hasOwn(SUFFIXES, one as string) ? one : 'fp32']
  })
  return Object.fromEntries(entries) as Record<string, Dtype>
}

function graphFiles(options: TransformersJsOptions, config: Config): string[] {
  return Object.entries(dtypesOf(options, config)).map(([graph, dtype]) =>
    posix.join(subfolderOf(options), `${graph}${SUFFIXES[dtype]}.onnx`),
  )
}

function sideFiles(options: TransformersJsOptions): { needed: string[]; optional: string[] } {
  switch (taskOf(options)) {
    case 'image-classification':
    case 'object-detection':
      return { needed: ['preprocessor_config.json'], optional: [] }
    case 'automatic-speech-recognition':
      return { needed: [...TOKENIZER, 'preprocessor_config.json'], optional: ['generation_config.json'] }
    case 'text-generation':
      return { needed: TOKENIZER, optional: ['generation_config.json'] }
    default:
      return { needed: TOKENIZER, optional: [] }
  }
}

/** Without `callOptions`, the files of Sentence Transformers say how an embedding is pooled. */
export const poolsByFiles = (options: TransformersJsOptions): boolean =>
  taskOf(options) === 'feature-extraction' && !options.callOptions

/** It downloads nothing. */
export async function filesIdentity(options: TransformersJsOptions): Promise<Pick<BackendIdentity, 'files' | 'found'>> {
  const named = (name: string): string => fileOf(options, name)
  const configPath = await onThisMachine(named(CONFIG))
  const config = configPath ? await readConfig(configPath).catch(() => ({})) : {}
  const graphs = graphFiles(options, config).map(named)
  const { needed, optional } = sideFiles(options)
  const pooling = poolsByFiles(options) && (await onThisMachine(named('modules.json')))
  const present: string[] = []
  for (const name of [...optional, ...(pooling ? await sentenceFileNames(named(CONFIG)) : [])])
    if (await onThisMachine(named(name))) present.push(named(name))
  for (const model of graphs) if (await onThisMachine(model)) present.push(...(await externalFiles({ model })))

  // Only its config.json can name a speech model's graphs. Each file then goes by its name, and not by its place.
  const unnamed = !configPath && taskOf(options) === 'automatic-speech-recognition'
  const [first, ...others] = unnamed ? [] : graphs.toReversed()
  const files = [first ?? [], named(CONFIG), ...others, ...needed.map(named), ...present].flat()
  return { files, found: { beside: files } }
}

async function readConfig(path: string): Promise<Config> {
  const config = await readJson(path)
  if (!isRecord(config)) throw refusal(`${showPath(path)} holds no JSON object`)
  return config
}

export async function fetchFiles(options: TransformersJsOptions, signal: AbortSignal): Promise<ModelFiles> {
  const named = (name: string): string => fileOf(options, name)
  const onHub = named(CONFIG).startsWith('hf:')
  const find = async (name: string): Promise<string | undefined> =>
    onHub ? downloadIfPresent(named(name), signal) : onThisMachine(named(name))
  if (!onHub && !(await find(CONFIG)))
    throw refusal(`${showPath(options.model)} is neither a folder with a config.json nor a repository (owner/repo)`)

  const configPath = await resolveModelFile(named(CONFIG), signal)
  const [folder, config] = [dirname(configPath), await readConfig(configPath)]
  refuseUnfitNames(options, graphNames(options, config))
  const [graphs, { needed, optional }] = [graphFiles(options, config), sideFiles(options)]
  for (const name of [...graphs, ...needed]) {
    if (await find(name)) continue
    const hint = graphs.includes(name) ? await graphHint(options, name) : ''
    throw refusal(`${showPath(options.model)} has no ${printable(name, 200)}, which the pipeline reads${hint}`)
  }
  for (const name of optional) await find(name)

  const whole = await withWeights(graphs.map(named), signal)
  const subfolder = relative(folder, dirname(resolve(whole.path)))
  const hashed = (await filesIdentity(options)).files!.map((file) => posix.relative(named(''), file))
  return { folder, subfolder, config, hashed, release: whole.release }
}

/** The runtime refuses weights that are links to elsewhere, as the cache's are. It gives the first graph's path. */
async function withWeights(graphs: string[], signal: AbortSignal): Promise<WholeModel> {
  const first = graphs[0]!
  const weights = (await Promise.all(graphs.map((model) => externalFiles({ model })))).flat()
  if (graphs.length === 1 || weights.length === 0 || !first.startsWith('hf:'))
    return fetchWholeModel({ model: first }, signal)
  const real = new Map<string, string>()
  for (const name of [...graphs, ...weights])
    real.set(posix.relative(posix.dirname(first), name), await realpath(await resolveModelFile(name, signal)))
  const branching = await Promise.all(graphs.map((name) => hasSubgraphs(real.get(posix.basename(name))!)))
  return gather(real, (await locate(first)).folder, posix.basename(first), !branching.includes(true))
}

function refuseUnfitNames({ dtype, pipelineOptions }: TransformersJsOptions, graphs: string[]): void {
  if (pipelineOptions?.model_file_name && graphs.length > 1)
    throw refusal(`model_file_name has no effect on a model of several graphs (${graphs.join(', ')})`)
  if (!isRecord(dtype)) return
  const stray = Object.keys(dtype).find((name) => !graphs.includes(name))
  if (stray !== undefined) throw unknownName(`${NAME}: dtype`, 'graph', stray, graphs)
  const left = graphs.find((name) => !(name in dtype))
  if (left) throw refusal(`dtype leaves out the graph ${printable(left)}`)
}

async function graphHint(options: TransformersJsOptions, name: string): Promise<string> {
  const atTop = await onThisMachine(fileOf(options, posix.basename(name)))
  return atTop ? ". For the one beside config.json, give pipelineOptions: { subfolder: '' }" : '. Give another dtype.'
}
