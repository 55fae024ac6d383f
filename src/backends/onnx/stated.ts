// What a language model's files say beside its graph: its special tokens, its sampling and its chat template.
import { readFile } from 'node:fs/promises'
import { GateInputError, messageOf } from '../../base/errors.ts'
import { given } from '../../base/options.ts'
import { printable } from '../../base/text.ts'
import type { Abilities, SpecialTokens } from '../backend.ts'
import { defaultsIn, GENERATION_CONFIG } from '../generation-config.ts'
import { findBeside, readBeside, resolveModelFile } from '../model-file.ts'
import { idsIn } from '../special-tokens.ts'
import { templateVariables } from '../template-variables.ts'
import type { Tokenizer } from '../tokenizer.ts'
import type { OnnxOptions } from './options.ts'
import type { TokenFeeder } from './token-feeds.ts'

interface Files {
  feeder: Pick<TokenFeeder, 'config'>
  tokenizer: Tokenizer
  signal: AbortSignal
}

export async function statedAbilities(files: Files, options: OnnxOptions): Promise<Abilities> {
  const stated = { specialTokens: await specialTokensOf(files, options), ...(await writingOf(files, options)) }
  const render = await templateOf(files, options)
  if (!render) return stated
  return {
    ...stated,
    chatPrompt(request) {
      const text = render(templateVariables('onnx', request))
      return { text, tokens: files.tokenizer.tokenize(text) }
    },
  }
}

/** A graph that was shipped without generation_config.json leaves its sampling to the app. */
async function writingOf({ feeder, signal }: Files, { model }: OnnxOptions): Promise<Abilities> {
  const own = await readBeside(model, GENERATION_CONFIG, signal)
  const outputSettings = defaultsIn({ ...feeder.config, ...own })
  return Object.keys({ ...own, ...outputSettings.sampling }).length > 0 ? { outputSettings } : {}
}

export async function statedEnds({ feeder, signal }: Files, { model }: OnnxOptions): Promise<number[]> {
  const { eos_token_id: own = feeder.config.eos_token_id } = await readBeside(model, GENERATION_CONFIG, signal)
  return idsIn(own)
}

/** The tokenizer's, or else those of config.json. */
async function specialTokensOf(files: Files, options: OnnxOptions): Promise<SpecialTokens> {
  const { tokenizer, feeder } = files
  const stated = (name: string): number | undefined =>
    tokenizer.special(name)?.id ?? idsIn(feeder.config[`${name}_id`])[0]
  const [first] = tokenizer.encode(['a']).ids
  const addsBos = first !== tokenizer.tokenize('a')[0]
  const ends = await statedEnds(files, options)
  return given({
    bos: addsBos ? first : stated('bos_token'),
    addsBos,
    eos: stated('eos_token'),
    ends: ends.length > 0 ? ends : undefined,
  })
}

/** Renders the user's chat template, or else the tokenizer's. `undefined` without one. */
export async function templateOf(
  { tokenizer, signal }: Files,
  options: OnnxOptions,
): Promise<((variables: Record<string, unknown>) => string) | undefined> {
  const file = await findBeside(tokenizer.file, 'chat_template.jinja', signal)
  const stated = file ? await readFile(await resolveModelFile(file, signal), 'utf8') : tokenizer.config.chat_template
  const named = (wanted: string): unknown =>
    Array.isArray(stated) ? stated.find(({ name }) => name === wanted)?.template : stated
  const source = options.chatTemplate ?? named('default')
  if (typeof source !== 'string') return undefined
  const withTools = options.chatTemplate ?? named('tool_use') ?? source

  const { Template } = await import('@huggingface/jinja')
  const specials = Object.fromEntries(
    ['bos_token', 'eos_token'].map((name) => [name, tokenizer.special(name)?.text ?? '']),
  )
  return (variables) => {
    try {
      const template = new Template(variables.tools ? (withTools as string) : source)
      return template.render({ add_generation_prompt: true, ...specials, ...variables })
    } catch (error) {
      throw new GateInputError(
        `onnx: the chat template does not render (${printable(messageOf(error), 200)}). Give another as chatTemplate, or false for none.`,
      )
    }
  }
}
