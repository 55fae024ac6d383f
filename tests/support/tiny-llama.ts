// A Llama with seeded weights, whose rows are wide enough for every type that llama-quantize writes.
import { GGUF_METADATA } from '../../src/backends/probe/gguf.ts'
import { TOKENS } from '../../src/backends/probe/vocabulary.ts'
import { seededRandom } from '../../src/base/random.ts'
import { type GgufEntry, writeGguf } from '../../src/formats/gguf/write.ts'

const WIDTH = 256

/** Bell-shaped, with one value in a hundred four times as large, as trained weights have. */
export function weightsFor(name: string, length: number, size = 0.05): Float32Array {
  const random = seededRandom(name)
  const bell = () => 2 * (random.next() + random.next() + random.next() - 1.5)
  return new Float32Array(length).map(() => size * bell() * (random.below(100) === 0 ? 4 : 1))
}

/** Each changes a square matrix, and comes with what `diff` should say of it. */
export const WEIGHT_FAULTS: Record<string, [change: (values: Float32Array) => Float32Array, said: RegExp]> = {
  'scaled by 1.05': [(values) => values.map((value) => 1.05 * value), /scaled by 1\.0[456]$/],
  halved: [(values) => values.map((value) => value / 2), /scaled by 0\.(5|49)\d*$/],
  zeroed: [(values) => values.map(() => 0), /zeroed$/],
  transposed: [
    (values, side = Math.sqrt(values.length)) =>
      values.map((_, at) => values[(at % side) * side + Math.floor(at / side)]),
    /transposed$/,
  ],
  shuffled: [(values) => Float32Array.from(seededRandom('shuffle').shuffled([...values])), /shuffled or replaced$/],
}

export interface TinyLlama {
  layers?: number
  /** `undefined` removes a key. */
  keys?: Record<string, GgufEntry | undefined>
  /** By tensor. `undefined` removes it. */
  edits?: Record<string, (values: Float32Array) => Float32Array | undefined>
}

const made = new Map<string, Float32Array>()

export async function writeTinyLlama(path: string, { layers = 1, keys, edits = {} }: TinyLlama = {}): Promise<string> {
  const inLayer = [
    'attn_norm',
    'attn_q',
    'attn_k',
    'attn_v',
    'attn_output',
    'ffn_norm',
    'ffn_gate',
    'ffn_up',
    'ffn_down',
  ]
  const blocks = Array.from({ length: layers }, (_, layer) => inLayer.map((name) => `blk.${layer}.${name}`))
  const tensors = ['token_embd', ...blocks.flat(), 'output_norm', 'output'].flatMap((stem) => {
    const name = `${stem}.weight`
    const dims = stem.endsWith('norm') ? [WIDTH] : [WIDTH, stem.startsWith('blk') ? WIDTH : TOKENS.length]
    if (!made.has(name)) {
      const values = weightsFor(name, WIDTH * (dims[1] ?? 1))
      made.set(name, dims.length === 1 ? values.map((value) => 1 + value) : values)
    }
    const values = name in edits ? edits[name](made.get(name)!.slice()) : made.get(name)
    return values ? [{ name, type: 0, dims, bytes: new Uint8Array(values.buffer) }] : []
  })
  const metadata = Object.entries<GgufEntry | undefined>({
    ...GGUF_METADATA,
    'llama.context_length': ['u32', 512],
    'llama.block_count': ['u32', layers],
    'llama.embedding_length': ['u32', WIDTH],
    'llama.feed_forward_length': ['u32', WIDTH],
    'llama.attention.head_count': ['u32', 4],
    'llama.attention.head_count_kv': ['u32', 4],
    'llama.rope.dimension_count': ['u32', WIDTH / 4],
    'llama.rope.freq_base': ['f32', 100_000],
    ...keys,
  })
  await writeGguf(path, Object.fromEntries(metadata.filter(([, entry]) => entry)) as never, tensors)
  return path
}
