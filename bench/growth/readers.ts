import assert from 'node:assert/strict'
import { execFileSync } from 'node:child_process'
import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { interpreter } from '../../dist/backends/python/process.js'
import { Store } from '../../dist/backends/recorded/store.js'
import { sum } from '../../dist/base/statistics.js'
import { compareGenerations, readModel, readTensors } from '../../dist/core.js'
import { encodeBaseline, readBaseline } from '../../dist/formats/baseline/file.js'
import { writeGguf } from '../../dist/formats/gguf/write.js'
import { encodePng } from '../../dist/formats/image/png.js'
import { readPixels } from '../../dist/formats/image/read-pixels.js'
import { readCases, readChoices } from '../../dist/formats/manifest.js'
import { readOnnxNodes } from '../../dist/formats/onnx/read-nodes.js'
import { encodeOnnx } from '../../dist/formats/onnx/write.js'
import { type Job, job, random, times, values } from './job.ts'

type Write = (path: string, size: number) => unknown
/** It gives how many of the job's units it read. */
type Read = (path: string) => Promise<number>

const text =
  (make: (size: number) => string | Uint8Array): Write =>
  (path, size) =>
    writeFileSync(path, make(size))
const lines = (rows: object[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join('')
const inPython =
  (shape: string): Write =>
  (path, size) =>
    execFileSync(interpreter({}), [join(import.meta.dirname, 'write_inputs.py'), path, shape, String(size)])

const review = (at: number): string => `Review ${at}: it came on time, and it works.`
const rows = (count: number): object[] => times(count, (at) => ({ text: review(at), label: 'yes' }))
const sheet = (gap: string): Write =>
  text((count) => `text${gap}label\n${times(count, (at) => `"${review(at)}"${gap}yes\n`).join('')}`)

const casesIn = async (path: string) => (await readCases(path, { options: ['no', 'yes'], readCase: readChoices })).cases
const cases: Read = async (path) => (await casesIn(path)).length
const caseLength: Read = async (path) => ((await casesIn(path))[0]!.state as string).length
const tensors: Read = async (path) => Object.keys(await readTensors(path)).length
const tensorValues: Read = async (path) => sum(Object.values(await readTensors(path)).map(({ data }) => data.length))
const modelTensors: Read = async (path) => (await readModel(path)).tensors.length

function pixels(count: number): Uint8Array {
  const data = new Uint8Array(4 * count).map((_, at) => (at >> 8) + random.below(8))
  return encodePng({ data, width: 500, height: count / 500 })
}

function imageFolder(path: string, count: number): void {
  rmSync(path, { recursive: true, force: true })
  mkdirSync(join(path, 'yes'), { recursive: true })
  const png = pixels(500)
  for (let at = 0; at < count; at++) writeFileSync(join(path, 'yes', `${at}.png`), png)
}

async function recording(path: string, count: number): Promise<void> {
  rmSync(path, { force: true })
  const header = { backend: 'a', made_by: { runtime: null, files: [], settings: {} }, abilities: ['classify'] }
  const store = await Store.start(path, header, new AbortController().signal)
  for (let at = 0; at < count; at++) await store.add({ key: store.key('', `${at}`), call: 'classify', output: [at, 1] })
}

async function recordedAnswers(path: string): Promise<number> {
  const store = (await Store.read(path))!
  let count = 0
  while (store.get(store.key('', `${count}`))) count++
  return count
}

const generationRows = (count: number): object[] =>
  times(2 * count, (at) => ({
    backend: at < count ? 'a' : 'b',
    phase: 'timed',
    run_idx: 0,
    batch_id: 0,
    example_index: at % count,
    generated_text: review(at % count),
    generated_token_ids_visible: [at % count, 7],
    generated_token_ids_all: [at % count, 7, 2],
  }))

const baseline = (value: (size: number) => unknown): Write =>
  text((size) => encodeBaseline({ name: 'a', kind: 'tensor', madeBy: {}, value: value(size) }))
const baselineLength: Read = async (path) => ((await readBaseline(path)) as { value: unknown[] }).value.length

export function readers(folder: string): Job[] {
  const reader = (file: string, usual: number, unit: string, write: Write, read: Read): Job =>
    job(file, usual, unit, async (size) => {
      const path = join(folder, file)
      await write(path, size)
      return async () => assert.equal(await read(path), size)
    })
  const long = (size: number): string => 'a line, \n'.padEnd(10).repeat(size / 10)

  return [
    reader('cases.csv', 10_000, 'rows', sheet(','), cases),
    reader(
      'cases.csv',
      1_000_000,
      'characters in a case',
      text((size) => `text,label\n"${long(size)}",yes\n`),
      caseLength,
    ),
    reader('cases.tsv', 10_000, 'rows', sheet('\t'), cases),
    reader(
      'cases.jsonl',
      10_000,
      'rows',
      text((count) => lines(rows(count))),
      cases,
    ),
    reader(
      'cases.jsonl',
      1_000_000,
      'characters in a case',
      text((size) => lines([{ text: long(size) }])),
      caseLength,
    ),
    reader(
      'cases.json',
      10_000,
      'rows on one line',
      text((count) => JSON.stringify(rows(count))),
      cases,
    ),
    reader(
      'cases.json',
      10_000,
      'indented rows',
      text((count) => JSON.stringify(rows(count), null, 2)),
      cases,
    ),
    reader('cases.parquet', 10_000, 'rows', inPython('rows'), cases),
    reader('a folder', 1000, 'images', imageFolder, cases),
    reader('outputs.npy', 1_000_000, 'values by column', inPython('values'), tensorValues),
    reader('outputs.pb', 200_000, 'values', inPython('values'), tensorValues),
    ...['npz', 'safetensors', 'json'].flatMap((format) => [
      reader(`outputs.${format}`, 200_000, 'values', inPython('values'), tensorValues),
      reader(`outputs.${format}`, 300, 'tensors', inPython('tensors'), tensors),
    ]),
    reader('model.safetensors', 1000, 'tensors', inPython('tensors'), modelTensors),
    reader(
      'model.gguf',
      1000,
      'tensors',
      (path, count) =>
        writeGguf(
          path,
          {},
          times(count, (at) => ({ name: `blk.${at}`, type: 0, dims: [8], bytes: new Uint8Array(32) })),
        ),
      modelTensors,
    ),
    reader(
      'model.gguf',
      50_000,
      'tokens',
      (path, count) => writeGguf(path, { tokens: ['string', times(count, (at) => `token ${at}`)] }, []),
      async (path) => ((await readModel(path)).metadata.get('tokens') as string[]).length,
    ),
    reader(
      'model.onnx',
      2000,
      'nodes',
      async (path, count) => {
        const nodes = times(count, (at) => ({ op: 'Relu', inputs: [`x${at}`], outputs: [`x${at + 1}`] }))
        writeFileSync(path, await encodeOnnx({ inputs: [], outputs: [], nodes }))
      },
      async (path) => (await readOnnxNodes(path)).length,
    ),
    reader(
      'image.png',
      250_000,
      'pixels',
      text(pixels),
      async (path) => ((await readPixels(path)) as { data: Uint8Array }).data.length / 4,
    ),
    reader('baseline.json', 200_000, 'values', baseline(values), baselineLength),
    reader(
      'baseline.json',
      2000,
      'cases',
      baseline((count) => times(count, () => ({ no: 0.25, yes: 0.75 }))),
      baselineLength,
    ),
    reader('recording.jsonl', 2000, 'answers', recording, recordedAnswers),
    reader(
      'generations.jsonl',
      5000,
      'examples',
      text((count) => lines(generationRows(count))),
      async (generations) => (await compareGenerations({ generations, backendA: 'a', backendB: 'b' })).text_match_count,
    ),
  ]
}
