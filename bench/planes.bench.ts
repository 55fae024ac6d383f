// planes on SmolLM2-135M's weights, a frame a tensor, on one thread: beside ZipNN, and beside the baselines.
import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { planes, readModel, readTensorBytes, runCompression } from '../dist/core.js'
import { hasLlamaQuantize, NO_LLAMA_QUANTIZE, smolLm2Gguf } from '../scripts/smollm2.ts'

const SAFETENSORS = 'hf:HuggingFaceTB/SmolLM2-135M-Instruct/model.safetensors'
const ROUNDS = 3
const MIB = 2 ** 20

const row = ({ bytes, packed, inSeconds, outSeconds }) => ({
  MiB: Number((bytes / MIB).toFixed(1)),
  ratio: Number((bytes / packed).toFixed(4)),
  'MiB/s in': Math.round(bytes / MIB / inSeconds),
  'MiB/s out': Math.round(bytes / MIB / outSeconds),
})

// The same method as zipnn_peer.py: the best of three passes over all tensors, with only the calls timed.
async function measure(model, type) {
  const codec = planes()
  const { tensors } = await readModel(model)
  const inputs = await Promise.all(tensors.filter((tensor) => tensor.type === type).map((one) => readTensorBytes(one)))
  const passes = Array.from({ length: ROUNDS }, () => {
    const pass = { bytes: 0, packed: 0, inSeconds: 0, outSeconds: 0 }
    for (const input of inputs) {
      const start = performance.now()
      const frame = codec.compress(input, { type })
      const middle = performance.now()
      const output = codec.decompress(frame)
      pass.outSeconds += (performance.now() - middle) / 1000
      pass.inSeconds += (middle - start) / 1000
      if (Buffer.compare(input, output) !== 0) throw new Error(`planes damaged a ${type} tensor`)
      pass.bytes += input.length
      pass.packed += frame.length
    }
    return pass
  })
  const best = (name) => Math.min(...passes.map((pass) => pass[name]))
  return row({ ...passes[0], inSeconds: best('inSeconds'), outSeconds: best('outSeconds') })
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

const rows = { 'BF16, planes': await measure(SAFETENSORS, 'BF16') }
const python = process.env.MODEL_GATES_ZIPNN_PYTHON
if (python) {
  const args = [
    join(import.meta.dirname, 'zipnn_peer.py'),
    (await readModel(SAFETENSORS)).files[0].path,
    String(ROUNDS),
  ]
  rows['BF16, ZipNN'] = row(JSON.parse(execFileSync(python, args, { encoding: 'utf8' })))
} else {
  console.log('ZipNN was not run: set MODEL_GATES_ZIPNN_PYTHON, as docs/planes.md describes.')
}
rows['Q8_0, planes'] = await measure(await smolLm2Gguf('Q8_0'), 'Q8_0')

const quantised = hasLlamaQuantize() && (await smolLm2Gguf('Q4_K_M'))
if (quantised) for (const type of ['Q4_K', 'Q5_0', 'Q6_K']) rows[`${type}, planes`] = await measure(quantised, type)
else console.log(`Q4_K was not run. ${NO_LLAMA_QUANTIZE}`)
console.table(rows)

// The slow baselines would take ten minutes on the whole BF16 file.
await besideBaselines('BF16, layer 15', { model: SAFETENSORS, tensors: 'model.layers.15.*' })
if (quantised) await besideBaselines('Q4_K, every tensor', { model: quantised, types: 'Q4_K' })
