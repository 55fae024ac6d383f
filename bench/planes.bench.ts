// planes on SmolLM2-135M's weights, a frame a tensor, on one thread: beside ZipNN, and beside the baselines.
import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { sum } from '../dist/base/statistics.js'
import { planes, readModel, readTensorBytes, runCompression } from '../dist/core.js'
import { hasLlamaQuantize, NO_LLAMA_QUANTIZE, smolLm2Gguf } from '../scripts/smollm2.ts'
import { timed } from './measure.ts'

const SAFETENSORS = 'hf:HuggingFaceTB/SmolLM2-135M-Instruct/model.safetensors'
const ROUNDS = 7
const MIB = 2 ** 20

function row(passes) {
  const { bytes, packed } = passes[0]
  const speed = (name) => Math.round(bytes / MIB / Math.min(...passes.map((pass) => pass[name])))
  return {
    MiB: Number((bytes / MIB).toFixed(1)),
    ratio: Number((bytes / packed).toFixed(4)),
    'MiB/s in': speed('in'),
    'out, each dropped': speed('dropped'),
    'out, all kept': speed('kept'),
  }
}

// The same method as zipnn_peer.py. Outputs that are dropped let the next ones use their memory again.
async function onePass(inputs, type) {
  const codec = planes()
  const packing = await timed(() => inputs.map((input) => codec.compress(input, { type })))
  const frames = packing.result
  const dropped = await timed(() => frames.forEach((frame) => codec.decompress(frame)))
  const kept = await timed(() => frames.map((frame) => codec.decompress(frame)))
  if (kept.result.some((output, at) => Buffer.compare(inputs[at], output) !== 0))
    throw new Error(`planes damaged a ${type} tensor`)
  const [bytes, packed] = [inputs, frames].map((all) => sum(all.map(({ length }) => length)))
  return { bytes, packed, in: packing.ms / 1000, dropped: dropped.ms / 1000, kept: kept.ms / 1000 }
}

/** `between` runs after each pass. */
async function measure(model, type, between = async () => {}) {
  const { tensors } = await readModel(model)
  const inputs = await Promise.all(tensors.filter((tensor) => tensor.type === type).map((one) => readTensorBytes(one)))
  const passes = []
  for (let round = 0; round < ROUNDS; round++) {
    passes.push(await onePass(inputs, type))
    await between()
  }
  return row(passes)
}

async function besideZipNn(python) {
  const args = [join(import.meta.dirname, 'zipnn_peer.py'), (await readModel(SAFETENSORS)).files[0].path]
  const peer = spawn(python, args, { stdio: ['pipe', 'pipe', 'inherit'] })
  const replies = createInterface(peer.stdout)[Symbol.asyncIterator]()
  const passes = []
  const ours = await measure(SAFETENSORS, 'BF16', async () => {
    peer.stdin.write('\n')
    passes.push(JSON.parse((await replies.next()).value))
  }).finally(() => peer.stdin.end())
  return { 'BF16, planes': ours, 'BF16, ZipNN': row(passes) }
}

async function besideBaselines(title, options) {
  const result = await runCompression({ ...options, threads: 1 })
  if (!result.pass) throw new Error(result.checks.find(({ status }) => status === 'failed').message)
  console.log(
    `${title}: ${(result.input_bytes / MIB).toFixed(1)} MiB, entropy bound ${result.entropy_bound_ratio.toFixed(4)}`,
  )
  console.table(
    result.codecs.map(({ name, ratio, compress_MBps, decompress_MBps }) => ({
      name,
      ratio: Number(ratio.toFixed(4)),
      'MiB/s in': Number(compress_MBps.toPrecision(2)),
      'MiB/s out': Number(decompress_MBps.toPrecision(2)),
    })),
  )
}

const python = process.env.MODEL_GATES_ZIPNN_PYTHON
if (!python) console.log('ZipNN was not run: set MODEL_GATES_ZIPNN_PYTHON, as docs/benchmarks.md describes.')
const rows = python ? await besideZipNn(python) : { 'BF16, planes': await measure(SAFETENSORS, 'BF16') }
rows['Q8_0, planes'] = await measure(await smolLm2Gguf('Q8_0'), 'Q8_0')

const quantized = hasLlamaQuantize() && (await smolLm2Gguf('Q4_K_M'))
if (quantized) for (const type of ['Q4_K', 'Q5_0', 'Q6_K']) rows[`${type}, planes`] = await measure(quantized, type)
else console.log(`Q4_K was not run. ${NO_LLAMA_QUANTIZE}`)
console.table(rows)

// The slow baselines would take ten minutes on the whole BF16 file.
await besideBaselines('BF16, layer 15', { model: SAFETENSORS, tensors: 'model.layers.15.*' })
if (quantized) await besideBaselines('Q4_K, every tensor', { model: quantized, types: 'Q4_K' })
