import { posix } from 'node:path'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkValue, is } from '../../base/options.ts'
import { describeValue } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import { readJson } from '../../formats/text-file.ts'
import type { TextRole } from '../backend.ts'
import { findBeside, readBeside, resolveModelFile } from '../model-file.ts'

/** What Sentence Transformers does around a model, as the files beside it say. */
export interface SentenceFiles {
  /** The modules that follow the Transformer. `folder` is as `findBeside` takes it. */
  modules: { type: string; folder: string }[]
  /** `max_seq_length`. Without one, the tokenizer's or the model's limit is the length of the cut. */
  length: number | undefined
  lowercase: boolean
  prompts: Partial<Record<TextRole | 'default', string | undefined>>
  /** `truncate_dim` */
  width: number | undefined
}

const MODULES = 'modules.json'
const TRANSFORMER = 'sentence_bert_config.json'
const SETTINGS = 'config_sentence_transformers.json'

export const cannotFollow = (file: string, cause: string): GateInputError =>
  new GateInputError(`onnx: cannot follow ${showPath(file)}: ${cause}`)

/** Nothing, unless there is a modules.json, as in Sentence Transformers itself. */
export async function readSentenceFiles(model: string, signal?: AbortSignal): Promise<SentenceFiles | undefined> {
  const [first, ...modules] = await listModules(model, signal)
  if (!first) return undefined
  const transformer = await readBeside(model, posix.join(first.folder, TRANSFORMER), signal)
  const settings = await readBeside(model, SETTINGS, signal)
  const count = (file: string, name: string, value: unknown): number | undefined => {
    if (value !== undefined && value !== null) checkValue(`onnx: ${name} of ${file}`, value, is.positiveCount)
    return (value ?? undefined) as number | undefined
  }
  return {
    modules: first.type === 'Transformer' ? modules : [first, ...modules],
    length: count(TRANSFORMER, 'max_seq_length', transformer.max_seq_length),
    lowercase: transformer.do_lower_case === true,
    prompts: promptsIn(settings),
    width: count(SETTINGS, 'truncate_dim', settings.truncate_dim),
  }
}

/** The names of the files that `readSentenceFiles` and the modules read, whether or not each is there. */
export async function sentenceFileNames(model: string): Promise<string[]> {
  // A list that cannot be read is refused when the model opens.
  const modules = await listModules(model).catch(() => [])
  const own = modules.flatMap(({ folder }, at) =>
    (at === 0 ? [TRANSFORMER] : ['config.json', 'model.safetensors']).map((name) => posix.join(folder, name)),
  )
  return [MODULES, ...(modules.length > 0 ? [SETTINGS, ...own] : [])]
}

async function listModules(model: string, signal?: AbortSignal): Promise<SentenceFiles['modules']> {
  const file = await findBeside(model, MODULES, signal)
  if (!file) return []
  const list = await readJson(await resolveModelFile(file, signal))
  checkValue(`onnx: ${showPath(file)}`, list, is.listOf(is.object))
  return (list as Record<string, unknown>[]).map(({ type, path = '' }) => {
    if (typeof type !== 'string') throw cannotFollow(file, `a module's type is ${describeValue(type)}`)
    if (typeof path !== 'string' || path.split(/[\\/]/).includes('..'))
      throw cannotFollow(file, `${describeValue(path)} is not a folder of the model`)
    // Any other package's module keeps its whole name, and so is never taken for one of these.
    return { type: type.replace(/^sentence_transformers\.(\w+\.)*/, ''), folder: path }
  })
}

function promptsIn({ prompts, default_prompt_name: usual }: Record<string, unknown>): SentenceFiles['prompts'] {
  const known = new Map(Object.entries(isRecord(prompts) ? prompts : {}))
  const firstOf = (...names: unknown[]): string | undefined =>
    names.map((name) => known.get(name as string)).find((prompt) => typeof prompt === 'string')
  if (usual && firstOf(usual) === undefined)
    throw cannotFollow(SETTINGS, `its default_prompt_name, ${describeValue(usual)}, is not among its prompts`)
  return {
    default: firstOf(usual),
    query: firstOf('query', usual),
    document: firstOf('document', 'passage', 'corpus', usual),
  }
}
