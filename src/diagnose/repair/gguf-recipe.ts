import { listNames } from '../../base/text.ts'
import { tensorsOf } from '../../formats/gguf/mix.ts'
import type { Model } from '../../formats/model/model.ts'
import type { Recipe } from './format.ts'

/** llama-quantize's name for each `general.file_type`. */
const FILE_TYPES = (
  'F32 F16 Q4_0 Q4_1 - - - Q8_0 Q5_0 Q5_1 Q2_K Q3_K_S Q3_K_M Q3_K_L Q4_K_S Q4_K_M Q5_K_S Q5_K_M Q6_K IQ2_XXS IQ2_XS Q2_K_S ' +
  'IQ3_XS IQ3_XXS IQ1_S IQ4_NL IQ3_S IQ3_M IQ2_S IQ2_M IQ4_XS IQ1_M BF16 - - - TQ1_0 TQ2_0 MXFP4_MOE - Q1_0'
).split(' ')

/**
 * llama-quantize picks the types in each of these families by counting its tensors, and does not count one whose type
 * it was given. So naming one would change the types of the later ones, unless they are named too.
 */
const COUNTED = /attn_(?:v|qkv|kv_b)\.|ffn_(?:down|gate|up)/
const familyOf = (name: string): string | undefined => COUNTED.exec(name)?.[0].replace(/^attn.*/, 'attn_v')

const forShell = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`
const forPattern = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&')

/** The command that gives each tensor the type that it has in the mix. */
export function ggufRecipe(reference: Model, candidate: Model, restored: ReadonlySet<string>): Recipe {
  const finer = tensorsOf(reference)
  const retyped = candidate.tensors.filter(
    ({ name, type }) => restored.has(name) && (finer.get(name)?.type ?? type) !== type,
  )
  const families = new Set(retyped.map(({ name }) => familyOf(name)))
  const pinned = candidate.tensors.filter(
    (tensor) => retyped.includes(tensor) || (tensor.dims.length > 1 && families.has(familyOf(tensor.name) ?? '')),
  )

  const layersOf = new Map<string, string[]>()
  for (const tensor of pinned) {
    const { type } = retyped.includes(tensor) ? finer.get(tensor.name)! : tensor
    const [, layer, rest = tensor.name] = /^blk\.(\d+)(\..*)$/.exec(tensor.name) ?? []
    const value = `${forPattern(rest)}$=${type.toLowerCase()}`
    layersOf.set(value, [...(layersOf.get(value) ?? []), layer ?? []].flat())
  }
  const layerCount = new Set(candidate.tensors.flatMap(({ name }) => /^blk\.\d+/.exec(name) ?? [])).size
  const anyOf = (layers: string[]): string =>
    layers.length === layerCount ? '\\d+' : `(${layers.sort((a, b) => Number(a) - Number(b)).join('|')})`
  const values = Array.from(layersOf, ([value, layers]) =>
    layers.length === 0 ? `^${value}` : `^blk\\.${anyOf(layers)}${value}`,
  )

  const base = FILE_TYPES[Number(candidate.metadata.get('general.file_type'))] ?? '-'
  const words = [
    'llama-quantize',
    ...(candidate.metadata.has('quantize.imatrix.file') ? ['--imatrix IMATRIX'] : []),
    ...values.map((value) => `--tensor-type ${forShell(value)}`),
    `SOURCE.gguf OUT.gguf ${base === '-' ? 'TYPE' : base}`,
  ]
  return { option: '--tensor-type', values, text: words.join(' ') }
}

/** What was restored that no type would fix. `damaged` names all that differs beyond quantization. */
export function recipeNotes(models: Model[], restored: ReadonlySet<string>, damaged: string[]): string[] {
  const tensors = new Set(models.flatMap((model) => model.tensors.map(({ name }) => name)))
  const [reference, candidate] = models.map(tensorsOf)
  const keys = [...restored].filter((name) => !tensors.has(name))
  const mended = damaged.filter((name) => restored.has(name) && tensors.has(name))
  const alike = [...restored].filter(
    (name) => tensors.has(name) && !mended.includes(name) && reference!.get(name)?.type === candidate!.get(name)?.type,
  )
  return [
    keys.length > 0 && `settings were restored, which the recipe takes from its source file: ${listNames(keys)}`,
    mended.length > 0 &&
      `these were further off than their types account for, so check the candidate's source file: ${listNames(mended)}`,
    alike.length > 0 && `these have one type in both files, so the recipe cannot name them: ${listNames(alike)}`,
  ].filter((note) => note !== false)
}
