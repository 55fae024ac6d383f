// Every gate, task and matcher on models with no weights, green or red. scripts/report-gallery.ts draws these too.
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync, gzipSync } from 'node:zlib'
import { seededRandom } from '../../../src/base/random.ts'
import * as gates from '../../../src/core.ts'
import { toPlainJson } from '../../../src/formats/plain-json.ts'
import { solidPng } from '../../../src/formats/solid-png.ts'
import type { GateFacts } from '../../../src/report/report.ts'
import { KNOWN, QUESTIONS, toyAbilities } from '../../support/toy-chat.ts'
import { scripted as recalling, seesLast } from '../gates/recall/scripted.ts'
import { chatBackend, garbageAfter } from '../gates/shared-document/scripted-chat.ts'
import { drifting, scenario } from '../gates/shared-document/scripted.ts'
import { suite } from './support.ts'

const times = <T>(count: number, make: (at: number) => T): T[] => Array.from({ length: count }, (_, at) => make(at))

/** Values from -1 to 1 that depend only on `key`, each moved by up to `noise`. */
function values(key: unknown, count: number, noise: number): number[] {
  const [own, other] = [seededRandom(JSON.stringify(key)), seededRandom(`noise ${JSON.stringify(key)}`)]
  const size = other.next() ** 2
  return times(count, () => 2 * own.next() - 1 + noise * size * (2 * other.next() - 1))
}

const softmax = (logits: number[]) =>
  logits.map((one) => 1 / logits.reduce((sum, other) => sum + Math.exp(3 * (other - one)), 0))
const WORDS = 'the quick brown fox jumps over a lazy dog near our old mill'.split(' ')
const TEXTS = times(60, (at) => `Review number ${at} of the new kettle`)
const nameOf = (path: string) => path.replace(/.*[\\/]/, '')

const OUTPUTS = {
  classify: (key: unknown, noise: number) => softmax(values(key, 3, noise)),
  embed: (key: unknown, noise: number) => ({ data: Float32Array.from(values(key, 16, noise)), dims: [1, 16] }),
  rank: (key: unknown, noise: number) => values(key, 12, noise / 2),
  tag: (key: unknown, noise: number) =>
    values(key, 4, noise).flatMap((value, at) =>
      value > -0.2 ? { label: ['PER', 'ORG'][at % 2], start: 4 * at, end: 4 * at + 3, score: 0.7 + value / 8 } : [],
    ),
  detect: (key: unknown, noise: number) =>
    values(key, 4, noise).flatMap((value, at) =>
      value > -0.2
        ? {
            label: ['cat', 'dog'][at % 2],
            score: 0.7 + value / 8,
            box: { xmin: 10 * at, ymin: 0, xmax: 10 * at + 8, ymax: 8 },
          }
        : [],
    ),
  transcribe: (key: unknown, noise: number) =>
    values(key, 12, noise)
      .map((value, at) => (value > 0 ? WORDS[at] : 'um'))
      .join(' '),
  run: (key: unknown, noise: number) => ({ y: { data: Float32Array.from(values(key, 32, noise)), dims: [32] } }),
}

/** `folder` gets the files that cases of images and audio need. */
export async function everyTask(red: boolean, folder: string): Promise<GateFacts[]> {
  const noise = red ? 0.9 : 0.03
  const files = (ending: string) =>
    times(20, (at) => {
      mkdirSync(folder, { recursive: true })
      writeFileSync(join(folder, `${at}.${ending}`), solidPng(4, 4, [at, 0, 0]))
      return join(folder, `${at}.${ending}`)
    })
  const pair = (abilities: (noise: number) => object, [reference, candidate] = ['model.onnx', 'model_int8.onnx']) => ({
    reference: gates.defineBackend({ name: reference, open: () => abilities(0) }),
    candidate: gates.defineBackend({ name: candidate, open: () => abilities(noise) }),
  })
  const task = (name: keyof typeof OUTPUTS, options: object, keyOf = (input: any): unknown => input) =>
    gates.runBackendAgreement({
      task: name,
      ...pair((by) => ({ [name]: (input: unknown) => OUTPUTS[name](keyOf(input), by) })),
      ...options,
    } as never)
  const GGUF: [string, string] = ['F16.gguf', 'Q8_0.gguf']
  const forced = (options: object) =>
    gates.runBackendAgreement({
      ...pair(
        (by) => ({
          tokenize: (text: string) => Array.from(text, (one) => one.charCodeAt(0) % 32),
          scoreTokens: (tokens: number[]) =>
            tokens.map((_, at) => Float32Array.from(values(tokens.slice(0, at + 1), 32, by), (one) => 5 * one)),
        }),
        GGUF,
      ),
      texts: times(6, (at) => `${at} ${TEXTS[at]}`),
      limits: { preset: '8-bit' },
      ...options,
    })
  const wrong = {
    ...KNOWN,
    'Shop?': { 'The shop opens late. Bye.': 12, ...KNOWN['Shop?'], 'The shop opens at noon. Bye.': 15 },
  }
  const chat = (textOnly: boolean) =>
    gates.runBackendAgreement({
      task: 'chat',
      ...pair((by) => toyAbilities({ textOnly, scale: 1 + by / 8, ...(red && by > 0 && { knows: wrong }) }), GGUF),
      cases: QUESTIONS,
      limits: { preset: '8-bit', maxSplitRate: 0.02 },
    })
  const labels = ['good', 'bad', 'mixed']
  const expected = (state: string) =>
    OUTPUTS.classify(state, 0.5).reduce((best, one, at, all) => (one > all[best] ? at : best), 0)
  const copy = (bytes: Uint8Array) => bytes.slice()

  const results = {
    classify: await task(
      'classify',
      {
        cases: TEXTS.map((state) => ({ state, options: labels, expected: labels[expected(state)] })),
        limits: { maxFlipRate: 0.04, maxError: 0.04, maxAccuracyDrop: 0.02 },
      },
      ({ state }) => state,
    ),
    embed: await task('embed', {
      cases: TEXTS,
      queries: WORDS,
      k: 5,
      limits: { maxNormError: 0.02, minOverlap: 0.9, minOldIndexOverlap: 0.9 },
    }),
    rank: await task('rank', {
      cases: TEXTS.map((query) => ({ query, documents: WORDS.slice(1) })),
      k: 5,
      limits: { preset: '8-bit' },
    }),
    tag: await task('tag', { cases: TEXTS, limits: { minF1: 0.98, maxLabelLoss: 0.2 } }),
    detect: await task('detect', { cases: files('png'), limits: { minF1: 0.95, maxScoreError: 0.02 } }, (image) =>
      typeof image === 'string' ? nameOf(image) : [...image],
    ),
    transcribe: await task('transcribe', { cases: files('wav'), limits: { maxWordErrorRate: 0.02 } }, nameOf),
    run: await task(
      'run',
      { cases: times(12, (at) => ({ x: [at] })), limits: { atol: 0.03, maxNmse: 0.002 } },
      ({ x }) => Number(x.data[0]),
    ),
    texts: await forced({}),
    'top tokens': await forced({ topTokens: 8 }),
    chat: await chat(false),
    'chat by its replies': await chat(true),
    'shared document': await gates.runSharedDocument({
      backend: drifting({ noul: noise / 9, choice: noise / 30 }),
      scenarios: [scenario],
      checks: ['agreement', 'alone'],
    }),
    'warm replies': await gates.runSharedDocument({
      backend: chatBackend('regret', red ? { choose: garbageAfter(4) } : {}),
      scenarios: [{ name: 'ticket', state: scenario.state, questions: { who: 'Who?', what: 'What?', why: 'Why?' } }],
      checks: ['decode'],
    }),
    compression: await gates.runCompression({
      selfTest: true,
      threads: 1,
      codecs: ['gzip6', ...(red ? [{ name: 'lossy', compress: copy, decompress: () => new Uint8Array(1) }] : [])],
      minRatio: { gzip6: red ? 9 : 1.01 },
    }),
    recall: await gates.runLongContextRecall({
      backend: red ? seesLast(400) : recalling(),
      lengths: [256, 512, 1024],
      shortLength: 256,
      minRecall: 0.9,
    }),
    contract: await gates.runBackendContract({
      backend: gates.defineBackend({
        name: 'my backend',
        open: () => ({
          classify: ({ state, options }) =>
            softmax(values(state, options.length, 0)).map((one) => (red ? 0.9 : 1) * one),
        }),
      }),
    }),
  }

  const sides = <T>(output: (key: unknown, noise: number) => T): [never, never] =>
    [noise, 0].map((by) => TEXTS.map((text) => output(text, by))) as [never, never]
  const pixels = (changed: number) => ({
    width: 64,
    height: 32,
    data: Uint8Array.from(times(64 * 32 * 4, (at) => (at % 4 === 3 ? 255 : at < 4 * changed ? 0 : 200))),
  })
  const verdicts = {
    toAgreeOnChoice: gates.compareChoice(...sides(OUTPUTS.classify), { maxFlipRate: 0.04 }),
    toBeWithinProbability: gates.compareProbability(...sides(OUTPUTS.classify), { maxError: 0.04, maxMeanKl: 0.001 }),
    toAgreeOnEmbeddings: gates.compareEmbeddings(...sides((key, by) => values(key, 16, by)), { maxNormError: 0.02 }),
    toAgreeOnRanking: gates.compareRankings(...sides(OUTPUTS.rank), { minOverlap: 0.98 }),
    toAgreeOnSpans: gates.compareSpans(...sides(OUTPUTS.tag), { minF1: 0.98 }),
    toAgreeOnDetections: gates.compareDetections(...sides(OUTPUTS.detect), { minF1: 0.98 }),
    toAgreeOnTranscript: gates.compareTranscripts(...sides(OUTPUTS.transcribe), { maxWordErrorRate: 0.02 }),
    toAgreeOnGeneration: gates.compareGenerationOutputs(...sides(OUTPUTS.transcribe), { minMatchRate: 0.9 }),
    toAgreeOnReply: gates.compareReplies(...sides((key, by) => ({ content: OUTPUTS.transcribe(key, by) })), {
      maxSplitRate: 0.02,
    }),
    toBeCloseToTensor: gates.compareTensors(OUTPUTS.run(0, noise), OUTPUTS.run(0, 0), { atol: 0.03 }),
    toMatchImage: await gates.compareImages(pixels(red ? 300 : 3), pixels(0), { maxDiffRatio: 0.01 }),
    toRoundTripLosslessly: await gates.compareRoundTrip(
      { name: 'gzip', compress: (bytes) => gzipSync(bytes), decompress: (frame) => gunzipSync(frame) },
      new Uint8Array(4096),
      { minRatio: red ? 500 : 50 },
    ),
  }

  return [
    ...Object.entries(results).map(([name, result]) => suite(name, result)),
    ...Object.entries(verdicts).map(([matcher, verdict]) =>
      suite(`a test of ${matcher}`, undefined, {
        kind: 'matcher',
        result: null,
        matchers: [{ matcher, negated: false, omitted: 0, verdict: toPlainJson(verdict) }],
        failures: verdict.pass ? [] : [{ check: null, message: `${matcher}: ${verdict.message}` }],
      }),
    ),
  ]
}
