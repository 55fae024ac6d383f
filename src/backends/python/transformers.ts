import { existsSync } from 'node:fs'
import { basename, join, resolve } from 'node:path'
import { GateInputError } from '../../base/errors.ts'
import { showPath } from '../../formats/files.ts'
import type { Backend } from '../backend.ts'
import { locate as locateOnHub } from '../hub/cache.ts'
import { refuseMovedPullRequest } from '../hub/download.ts'
import { REVISION } from '../hub/name.ts'
import { packageRuntime, withoutEnv } from './identity.ts'
import { checkTransformersOptions, type TransformersOptions } from './transformers-options.ts'

export type { TransformersOptions }

const REPOSITORY = new RegExp(String.raw`^(?:hf:)?((?:\w[\w.-]*/)?\w[\w.-]*)(?:@(${REVISION}))?$`)

/** A Hugging Face model in PyTorch: it classifies, embeds, ranks, tags, detects, transcribes or generates. */
export function transformers(options: TransformersOptions): Backend {
  checkTransformersOptions(options)
  const { model, name: givenName, device, python, env, timeout, ...given } = options
  const settings = { ...given, dtype: given.dtype ?? (given.quantization === 'nf4' ? 'bfloat16' : 'float32') }
  const name = givenName ?? `${basename(model)} (PyTorch ${settings.quantization ?? settings.dtype})`
  const stored = withoutEnv(settings, options)
  const varied = (changes: Partial<TransformersOptions>): Backend => transformers({ ...options, ...changes })

  return {
    name,
    device,
    async open(context) {
      const { openTransformers } = await import('./transformers-abilities.ts')
      const { source, revision } = locate(model)
      const modelOptions = {
        revision: (await heldCommit(options, context.signal)) ?? revision,
        ...settings.modelOptions,
      }
      const { processorOptions = {}, truncate } = settings
      const forWorker = {
        ...settings,
        model: source,
        modelOptions,
        processorOptions,
        truncate: context.truncate ?? truncate,
      }
      return openTransformers(name, { python, env, timeout, options: forWorker }, settings, context)
    },
    identity: async () => ({
      ...(await packageRuntime(options, 'transformers', 'torch', 'tokenizers')),
      // Not by whether the folder exists: a recording is replayed where it does not.
      ...(model.startsWith('hf:')
        ? { files: model.includes('/') ? [`${model}/model.safetensors`] : [], settings: { model, ...stored } }
        : { files: [model], settings: stored }),
    }),
    variations: () => ({
      [options.threads === 1 ? 'two threads' : 'one thread']: varied({ threads: options.threads === 1 ? 2 : 1 }),
      'eager attention': varied({ modelOptions: { ...options.modelOptions, attn_implementation: 'eager' } }),
    }),
  }
}

function locate(model: string): { source: string; revision?: string | undefined } {
  if (existsSync(join(model, 'config.json'))) return { source: resolve(model) }
  const [, repository, revision] = REPOSITORY.exec(model) ?? []
  if (repository && !existsSync(model))
    return { source: repository, revision: revision && decodeURIComponent(revision) }
  throw new GateInputError(
    `python.transformers: ${showPath(model)} is neither a folder with a config.json nor a repository (hf:owner/repo)`,
  )
}

/** Asked for a branch, Python would move it in the cache, and so change the model under every other backend. */
async function heldCommit(
  { model, env = {}, modelOptions = {} }: TransformersOptions,
  signal: AbortSignal,
): Promise<string | undefined> {
  const hasOwnCache =
    'cache_dir' in modelOptions || Object.keys(env).some((name) => /^HF_(HOME|HUB_CACHE|ENDPOINT)$/.test(name))
  if (hasOwnCache || existsSync(model) || !/^[^@]+\//.test(model)) return undefined
  const repository = `hf:${model.replace(/^hf:/, '')}`
  // An adapter's revision would be asked of its base model too.
  const adapter = await locateOnHub(`${repository}/adapter_config.json`)
  if (existsSync(adapter.cached)) return undefined
  await refuseMovedPullRequest(await locateOnHub(`${repository}/config.json`), signal)
  return adapter.commit
}
