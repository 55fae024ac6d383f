// The time and the memory of `model-gates diff`, as a whole process: on SmolLM2, and on weights that grow 64-fold.
import { spawnSync } from 'node:child_process'
import { mkdtemp, rm, stat, truncate, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { smolLm2Gguf } from '../scripts/smollm2.ts'
import { print } from './measure.ts'

const COMMAND = join(import.meta.dirname, '..', 'dist', 'cli', 'bin.js')
const REPORT_USAGE =
  "data:text/javascript,process.on('exit', () => console.error(JSON.stringify(process.resourceUsage())))"

async function measure(name: string, files: string[], ...flags: string[]): Promise<string[]> {
  const start = performance.now()
  const { status, stderr } = spawnSync(
    process.execPath,
    ['--import', REPORT_USAGE, COMMAND, 'diff', ...files, ...flags],
    {
      encoding: 'utf8',
    },
  )
  const seconds = (performance.now() - start) / 1000
  if (status !== 0) throw new Error(stderr)
  const { maxRSS } = JSON.parse(stderr.trim().split('\n').at(-1)!)
  const megabytes = (await stat(files[0]!)).size / 1e6
  return [[name, ...flags].join(' '), megabytes.toFixed(0), seconds.toFixed(2), (maxRSS / 1024).toFixed(0)]
}

/** 256 tensors of zeros in BF16. The file is sparse, so it takes no room. */
async function writeZeros(path: string, rows: number): Promise<string> {
  const size = rows * 1024 * 2
  const entries = Array.from({ length: 256 }, (_, at) => [
    `weight.${at}`,
    { dtype: 'BF16', shape: [rows, 1024], data_offsets: [at * size, (at + 1) * size] },
  ])
  const header = Buffer.from(JSON.stringify(Object.fromEntries(entries)))
  await writeFile(path, [new Uint8Array(BigUint64Array.of(BigInt(header.length)).buffer), header])
  await truncate(path, 8 + header.length + 256 * size)
  return path
}

const folder = await mkdtemp(join(tmpdir(), 'model-gates-'))
try {
  const rows: string[][] = []
  for (const [type, ...flags] of [['Q8_0'], ['Q4_K_M'], ['Q4_K_M', '--full']] as const)
    rows.push(await measure(`SmolLM2, F16 and ${type}`, [await smolLm2Gguf('F16'), await smolLm2Gguf(type)], ...flags))
  for (const height of [512, 4096, 32_768]) {
    const files = [await writeZeros(join(folder, 'a'), height), await writeZeros(join(folder, 'b'), height)]
    rows.push(await measure('generated safetensors', files))
  }
  print(['', "reference's MB", 'seconds (target 2)', 'peak MiB'], rows)
} finally {
  await rm(folder, { recursive: true })
}
