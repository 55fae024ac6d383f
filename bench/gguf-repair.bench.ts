// Mixes of SmolLM2's Q4_K_M and Q8_0 beside llama-quantize's own Q5_K_M and Q6_K. Each mix is searched for the KL of one
// of those. All are then held to F16, on texts that no search has seen.
import { execFileSync } from 'node:child_process'
import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { smolLm2Gguf } from '../scripts/smollm2.ts'
import { chooseCandidate, llamaCpp, repairModel } from '../src/core.ts'
import { print } from './measure.ts'

const BUDGETS = { Q5_K_M: 50, Q6_K: 24 }

const article = await readFile(join(import.meta.dirname, '..', 'examples', 'hub', 'texts.txt'), 'utf8')
const paragraphs = article.split(/\n+/).flatMap((text) => (text ? text.slice(0, 250) : []))
const [searched, unseen] = [0, 1].map((half) => paragraphs.filter((_, at) => at % 2 === half))
const load = (model: string) => llamaCpp({ model, name: basename(model, '.gguf'), threads: 1, contextSize: 128 })

async function againstF16(candidates: string[]) {
  const { rows } = await chooseCandidate({
    reference: load(await smolLm2Gguf('F16')),
    candidates: candidates.map(load),
    texts: unseen,
    limits: { preset: '4-bit' },
  })
  print(
    ['against F16', 'MB', 'mean KL', '95% interval', 'positions'],
    rows.map(({ name, bytes, measured, intervals, result }) => [
      name,
      (bytes! / 1e6).toFixed(1),
      measured.maxMeanKl!.toFixed(4),
      intervals.maxMeanKl!.map((bound) => bound!.toFixed(4)).join(' to '),
      String(result.checked),
    ]),
  )
  return rows
}

const folder = await mkdtemp(join(tmpdir(), 'model-gates-'))
try {
  const [source, coarse, fine] = [await smolLm2Gguf('BF16'), await smolLm2Gguf('Q4_K_M'), await smolLm2Gguf('Q8_0')]
  const rivals = Object.keys(BUDGETS).map((type) => {
    execFileSync('llama-quantize', [source, join(folder, `${type}.gguf`), type, '1'], { stdio: 'pipe' })
    return join(folder, `${type}.gguf`)
  })
  const rows = await againstF16([...rivals, coarse, fine])

  const mixes: string[] = []
  for (const [at, [type, budget]] of Object.entries(BUDGETS).entries()) {
    const start = performance.now()
    const { out, message } = await repairModel({
      reference: load(fine),
      candidate: load(coarse),
      texts: searched,
      topTokens: 256,
      limits: { maxMeanKl: rows[at]!.measured.maxMeanKl!, maxError: false, maxFlipRate: false },
      out: join(folder, `mix for the KL of ${type}.gguf`),
      budget,
    })
    console.log(`For the KL of ${type}, in ${Math.round((performance.now() - start) / 1000)} s:\n${message}\n`)
    if (out) mixes.push(out)
  }
  if (mixes.length > 0) await againstF16(mixes)
} finally {
  await rm(folder, { recursive: true })
}
