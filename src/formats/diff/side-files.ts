import { posix } from 'node:path'
import { isRecord } from '../../base/errors.ts'
import { listNames, printable } from '../../base/text.ts'
import { hashPath } from '../file-hash.ts'
import { parseJson, readText } from '../text-file.ts'
import { showPath } from '../files.ts'
import { ABSENT, type DiffFindings, type ModelDifference, type ModelSource } from './difference.ts'
import { diffValues, UNSET } from './values.ts'

type Area = ModelDifference['area']
type SideSettings = Record<string, unknown>

const CONFIG = 'config.json'
const TOKENIZER = 'tokenizer.json'
const TOKENIZER_CONFIG = 'tokenizer_config.json'
const MODULES = 'modules.json'

const SETTINGS_FILES: Record<string, Area> = {
  [CONFIG]: 'settings',
  'generation_config.json': 'settings',
  'adapter_config.json': 'settings',
  [TOKENIZER]: 'tokenizer',
  [TOKENIZER_CONFIG]: 'tokenizer',
  'preprocessor_config.json': 'preprocessing',
  'processor_config.json': 'preprocessing',
  [MODULES]: 'preprocessing',
  'sentence_bert_config.json': 'preprocessing',
  'config_sentence_transformers.json': 'preprocessing',
}
/** A tokenizer.json holds all that these do. */
const OLDER_TOKENIZER_FILES = [
  'special_tokens_map.json',
  'added_tokens.json',
  'vocab.json',
  'vocab.txt',
  'merges.txt',
  'tokenizer.model',
  'spiece.model',
  'sentencepiece.bpe.model',
]

/** Who saved the file, from where and in what precision, and what is compared under another name. */
const NOT_OF_THE_MODEL =
  /^(_?name_or_path|_commit_hash|_from_model_config|_attn_implementation_autoset|__version__|\w*transformers_version|(torch_)?dtype|quantization(_config)?|transformers\.js_config|use_cache|gradient_checkpointing|\w+_file|is_local|local_files_only|label2id|chat_template)$/
/** No version of Transformers adds or drops one of these by itself. */
const NEVER_A_DEFAULT = /rope_(theta|scaling|parameters)|sliding_window|id2label|softcap|(bos|eos)_token|do_lower_case/

/** Adds what differs in the files beside two models. Resolves to whether both tie their output to their embeddings. */
export async function diffSideFiles(sources: [ModelSource, ModelSource], found: DiffFindings): Promise<boolean> {
  const sides = sources.map((source) => new SideFiles(source)) as [SideFiles, SideFiles]
  const both = <T>(get: (side: SideFiles) => Promise<T>): Promise<[T, T]> => Promise.all([get(sides[0]), get(sides[1])])
  const held = await both((side) => side.among(Object.keys(SETTINGS_FILES)))
  const bare = held.findIndex((names) => names.length === 0)
  if (bare >= 0) {
    const others = held[1 - bare]!
    found.notes.push(
      others.length > 0
        ? `no such file lies beside the ${bare ? 'candidate' : 'reference'}, so these were not compared: ${listNames(others)}`
        : `neither model has a ${CONFIG} or a tokenizer beside it, so none was compared`,
    )
    return true
  }

  const configs = await both((side) => side.settings(CONFIG))
  const resaved = configs[0].transformers_version !== configs[1].transformers_version
  const [oneSided, unknown] = [[] as string[], [] as string[]]

  async function compare(name: string, area: Area, mayLack = false): Promise<void> {
    const paths = await both((side) => side.find(name))
    if (paths[0] === paths[1]) return
    if (paths.includes(null)) {
      if (paths.some(Boolean)) unknown.push(name)
      return
    }
    if (!paths[0] || !paths[1]) {
      const [reference, candidate] = paths.map((path) => (path ? 'present' : ABSENT)) as [string, string]
      if (!mayLack) found.differences.push({ where: name, reference, candidate, area })
      return
    }
    const [reference, candidate] = await both(
      async (side) => `sha256 ${(await hashPath((await side.find(name))!))?.slice(0, 12)}`,
    )
    if (reference === candidate) return
    if (name.endsWith('.txt')) {
      const lines = await both(async (side) =>
        (await readText((await side.find(name))!)).replace(/[\r\n]+$/, '').split(/\r\n?|\n/),
      )
      return void found.differences.push(...diffValues(name, ...lines).map((one) => ({ ...one, area })))
    }
    if (!name.endsWith('.json')) return void found.differences.push({ where: name, reference, candidate, area })
    const values = await both(async (side) => normalised(name, await side.json(name)))
    for (const one of diffValues('', ...values)) {
      const isOneSided = one.reference === UNSET || one.candidate.startsWith(UNSET)
      const isVocabulary = /vocab[.[]|merges|added_tokens\[|^(normalizer|pre_tokenizer|post_processor)$/.test(one.where)
      if (resaved && isOneSided && !isVocabulary && !NEVER_A_DEFAULT.test(one.where)) oneSided.push(one.where)
      else {
        const where = one.where ? `${name}: ${one.where}` : name
        found.differences.push({ ...one, where, area: one.where.includes('id2label') ? 'labels' : area })
      }
    }
  }

  for (const [name, area] of Object.entries(SETTINGS_FILES)) await compare(name, area)
  if (!held.every((names) => names.includes(TOKENIZER)))
    for (const name of OLDER_TOKENIZER_FILES) await compare(name, 'tokenizer', held.flat().includes(TOKENIZER))
  for (const folder of new Set((await both((side) => side.moduleFolders())).flat()))
    for (const name of [CONFIG, 'model.safetensors']) await compare(posix.join(folder, name), 'preprocessing')

  const templates = await both((side) => side.chatTemplate())
  if (!templates.includes(null))
    for (const one of diffValues('chat_template', ...templates))
      found.differences.push({ ...one, area: 'chat template' })

  if (oneSided.length > 0) {
    const versions = configs.map(({ transformers_version: one }) =>
      printable(typeof one === 'string' ? one : 'unknown'),
    )
    found.notes.push(
      `Transformers ${versions.join(' and ')} saved the two sides, so settings that only one has were taken for defaults: ${listNames(oneSided, 12)}`,
    )
  }
  if (unknown.length > 0) found.notes.push(`not compared, since one side's is not in the cache: ${listNames(unknown)}`)
  return configs.every(({ tie_word_embeddings: tied }) => tied !== false)
}

class SideFiles {
  readonly #source: ModelSource
  readonly #paths = new Map<string, ReturnType<ModelSource['beside']>>()

  constructor(source: ModelSource) {
    this.#source = source
  }

  find(name: string): ReturnType<ModelSource['beside']> {
    if (!this.#paths.has(name)) this.#paths.set(name, this.#source.beside(name))
    return this.#paths.get(name)!
  }

  async among(names: string[]): Promise<string[]> {
    const paths = await Promise.all(names.map((name) => this.find(name)))
    return names.filter((_, at) => paths[at])
  }

  async json(name: string): Promise<unknown> {
    const path = await this.find(name)
    if (!path) return undefined
    // Python writes these three bare, and reads them back.
    const text = (await readText(path)).replace(/(?<=^\s*|": )(-?Infinity|NaN)(?=,?\r?$)/gm, '"$1"')
    return parseJson(text, showPath(path))
  }

  async settings(name: string): Promise<SideSettings> {
    const json = await this.json(name)
    return isRecord(json) ? json : {}
  }

  async moduleFolders(): Promise<string[]> {
    const modules = await this.json(MODULES)
    const paths = (Array.isArray(modules) ? modules : []).map((one) => isRecord(one) && one.path)
    return paths.filter((path): path is string => typeof path === 'string' && /^\w[\w.-]*$/.test(path))
  }

  /** From the first of the three places in which Transformers looks. */
  async chatTemplate(): Promise<unknown> {
    const file = await this.find('chat_template.jinja')
    if (file) return (await readText(file)).replaceAll('\r\n', '\n')
    for (const name of ['chat_template.json', TOKENIZER_CONFIG]) {
      const { chat_template: template } = await this.settings(name)
      if (template) return template
    }
    return file
  }
}

/** A file's content in one form, whichever version of its library wrote it. */
function normalised(name: string, json: unknown): unknown {
  if (!isRecord(json) || name === 'vocab.json' || name === 'added_tokens.json') return json
  if (name !== TOKENIZER) return ownSettings(json)
  const { model } = json
  if (!isRecord(model) || !Array.isArray(model.merges)) return json
  return { ...json, model: { ...model, merges: model.merges.map((merge) => [merge].flat().join(' ')) } }
}

function ownSettings(json: SideSettings): SideSettings {
  const entries = Object.entries(json).flatMap(([key, value]) => {
    if (NOT_OF_THE_MODEL.test(key)) return []
    if (!isRecord(value)) return [[key, value]]
    if (key.endsWith('_token')) return [[key, value.content]]
    return [[key, key.endsWith('_config') ? ownSettings(value) : value]]
  })
  const { rope_parameters: rope, ...settings } = Object.fromEntries(entries) as SideSettings
  if (!isRecord(rope) || !('rope_theta' in rope)) return { ...settings, rope_parameters: rope }
  // Transformers 5 gathers these two.
  const { rope_theta, ...scaling } = rope
  const isPlain = Object.keys(scaling).length <= 1 && (scaling.rope_type ?? 'default') === 'default'
  return { ...settings, rope_theta, rope_scaling: isPlain ? undefined : scaling }
}
