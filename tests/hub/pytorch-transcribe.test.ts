import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeEach, expect, onTestFinished, test } from 'vitest'
import { type Backend, compareTranscripts, python, runBackendAgreement } from '../../src/core.ts'
import { answeringOnce, checksWith, opened } from '../support/backends.ts'
import { changing, editedCheckpoint } from '../support/checkpoints.ts'
import { SENTENCES, WITHOUT_ESPEAK, writeSpeech } from '../support/media.ts'
import { scratch } from '../support/project.ts'
import { pythonJson, without } from '../support/python.ts'

const missing = without('torch', 'transformers', 'scipy', 'soundfile')
beforeEach(({ skip }) => {
  skip(...missing)
  skip(...WITHOUT_ESPEAK)
})

const WHISPER = 'openai/whisper-tiny'
const CTC = 'facebook/wav2vec2-base-960h'
const reference = answeringOnce(python.transformers({ model: WHISPER }))
const folder = mkdtempSync(join(tmpdir(), 'model-gates-'))
let speech: string[] | undefined
const firstFiles = (count: number) => (speech ??= writeSpeech(folder, SENTENCES.slice(0, 8))).slice(0, count)
afterAll(async () => {
  await reference.release()
  rmSync(folder, { recursive: true })
})

function gate(candidate: Backend, limits: object, count: number) {
  return runBackendAgreement({ task: 'transcribe', reference, candidate, cases: firstFiles(count), limits })
}

test("transcripts are those of Transformers' pipeline, also past Whisper's window of 30 seconds", async () => {
  const spoken = [SENTENCES[0], SENTENCES.slice(0, 16).join(' ')]
  const files = writeSpeech(scratch(), spoken)
  const theirs = pythonJson(
    `import scipy.signal, soundfile
from transformers import pipeline
short, long = (scipy.signal.resample_poly(soundfile.read(path)[0], 320, 441) for path in given)
for path, samples in zip(given, (short, long)):
    soundfile.write(path + ".16k.wav", samples, 16000, "FLOAT")
whisper, ctc = (pipeline("automatic-speech-recognition", name) for name in ("${WHISPER}", "${CTC}"))
texts = [whisper(short, num_beams=1), whisper(long, num_beams=1, return_timestamps=True), ctc(short)]
result = {"seconds": len(long) / 16000, "texts": [one["text"].strip() for one in texts]}`,
    files,
  )
  const [whisper, ctc] = [await opened(reference), await opened(python.transformers({ model: CTC }))]
  const [short, long] = files.map((file) => `${file}.16k.wav`)
  const ours = [await whisper.transcribe(short), await whisper.transcribe(long), await ctc.transcribe(short)]
  expect(theirs.seconds).toBeGreaterThan(35)
  expect(ours).toEqual(theirs.texts)
  expect(ours[1]).toMatch(/best book/i)
  // At the file's own sample rate, it hears what was said.
  expect(compareTranscripts(await whisper.transcribe(files[0]), spoken[0], { maxWordErrorRate: 0.2 }).pass).toBe(true)
})

test('int8 is red on the default limits, and green on its preset', async () => {
  const candidate = answeringOnce(python.transformers({ model: WHISPER, quantization: 'int8' }))
  onTestFinished(() => candidate.release())
  const [strict, preset] = [await gate(candidate, {}, 8), await gate(candidate, { preset: '8-bit' }, 8)]
  console.log(strict.measured, preset.measured)
  expect(strict).toMatchObject({ pass: false, checked: 8 })
  expect(checksWith('failed', preset)).toEqual([])
})

const EARLY_END = { json: { 'generation_config.json': { max_length: 5 } } }

test.for([
  ['a generation_config.json that ends early', EARLY_END],
  [
    "an encoder's lost positions",
    { weights: changing(/encoder.embed_positions/, () => 0), json: { 'generation_config.json': { max_length: 60 } } },
  ],
] as const)('a checkpoint with %s is red on that preset', async ([, edits]) => {
  const result = await gate(python.transformers({ model: editedCheckpoint(WHISPER, edits) }), { preset: '8-bit' }, 2)
  console.log(checksWith('failed', result).join('\n'))
  expect(checksWith('failed', result)).toEqual([expect.stringContaining('transcript')])
})

test("generateOptions come before the model's files", async () => {
  const model = editedCheckpoint(WHISPER, EARLY_END)
  const { transcribe } = await opened(python.transformers({ model, generateOptions: { max_length: 100 } }))
  const [file] = firstFiles(1)
  expect(await transcribe(file)).toBe(await (await opened(reference)).transcribe(file))
})
