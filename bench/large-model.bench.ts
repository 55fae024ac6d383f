// The compression gate's memory on a generated file of one 4.25 GiB tensor, which no single array can hold on Node 20.
import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { availableParallelism, tmpdir } from 'node:os'
import { join } from 'node:path'
import { seededRandom } from '../dist/base/random.js'
import { runCompression } from '../dist/core.js'

const ROW = 8192
const ROWS_A_WRITE = 256
const WRITES = 1088

function* contents() {
  const random = seededRandom('large model')
  const weights = Float32Array.from({ length: ROW * ROWS_A_WRITE }, () => (random.next() + random.next() - 1) / 20)
  const bf16 = Uint16Array.from(new Uint32Array(weights.buffer), (bits) => bits >>> 16)
  const entry = { dtype: 'BF16', shape: [ROWS_A_WRITE * WRITES, ROW], data_offsets: [0, bf16.byteLength * WRITES] }
  const header = Buffer.from(JSON.stringify({ weight: entry }))
  yield new Uint8Array(BigUint64Array.of(BigInt(header.length)).buffer)
  yield header
  for (let write = 0; write < WRITES; write++) yield new Uint8Array(bf16.buffer)
}

const folder = await mkdtemp(join(tmpdir(), 'model-gates-'))
try {
  const model = join(folder, 'large.safetensors')
  await writeFile(model, contents())
  const start = performance.now()
  const result = await runCompression({ model, codecs: ['planes'], wholeFile: true })
  const peakMib = Math.round(process.resourceUsage().maxRSS / 1024)
  console.table([
    {
      GiB: Number((result.input_bytes / 2 ** 30).toFixed(2)),
      verified: result.pass,
      threads: availableParallelism(),
      seconds: Number(((performance.now() - start) / 1000).toFixed(1)),
      'peak MiB': peakMib,
      'target MiB': 512,
    },
  ])
  if (!result.pass) process.exitCode = 1
} finally {
  await rm(folder, { recursive: true })
}
