import { is } from '../base/options.ts'
import type { Case } from '../formats/manifest.ts'
import { kind } from '../kinds/transcript/index.ts'
import type { Heard } from '../kinds/transcript/read.ts'
import { otherOutputs } from './settings/outputs.ts'
import { otherSampling } from './settings/writing.ts'
import type { CallTask } from './task.ts'

/** What a speech model hears in an audio file. */
export const transcribe: CallTask<Case, string, Heard, { normalize?: boolean }> = {
  kind,
  needs: ['transcribe'],
  otherOutputs: (sides) => otherOutputs(sides) ?? otherSampling(sides),
  holds: 'audio',
  options: { normalize: is.boolean },
  reading: ({ normalize }) => ({ normalize }),
  input: ({ state }) => state as string,
  call: (model, path) => (model.outputSettings?.format ? model.transcribe!(path, true) : model.transcribe!(path)),
}
