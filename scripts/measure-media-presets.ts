// Prints what docs/benchmarks.md says of the presets of detect and transcribe: tsx scripts/measure-media-presets.ts [task]
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { python, recorded, type TransformersOptions } from '../src/core.ts'
import { editedCheckpoint, rounded } from '../tests/support/checkpoints.ts'
import { writePhotographs, writeSpeech } from '../tests/support/media.ts'
import { printTrial } from './preset-trial.ts'

// A quarter of the pixels that DETR's files ask for, since float16 convolutions are very slow on a CPU.
const size = { shortest_edge: 400, longest_edge: 666 }

const TRIALS = [
  { task: 'detect', model: 'facebook/detr-resnet-50', processorOptions: { size }, write: writePhotographs },
  { task: 'transcribe', model: 'openai/whisper-tiny', processorOptions: {}, write: writeSpeech },
] as const

for (const { task, model, processorOptions, write } of TRIALS.filter((one) =>
  one.task.includes(process.argv[2] ?? ''),
)) {
  const folder = mkdtempSync(join(tmpdir(), 'model-gates-'))
  const form = (options: Partial<TransformersOptions>) =>
    python.transformers({ model: `hf:${model}`, processorOptions, threads: 1, ...options })
  try {
    await printTrial(task, {
      task,
      cases: write(folder),
      reference: recorded(form({}), join(folder, 'reference.jsonl'), { mode: 'record' }),
      forms: {
        port: form({ dtype: 'float16' }),
        '8-bit': form({ quantization: 'int8' }),
        '4-bit': form({ model: editedCheckpoint(model, { weights: rounded(4) }, join(folder, '4-bit')) }),
      },
    })
  } finally {
    rmSync(folder, { recursive: true })
  }
}
