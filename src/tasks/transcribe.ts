import { is } from '../base/options.ts'
import type { Case } from '../formats/manifest.ts'
import { kind } from '../kinds/transcript/index.ts'
import type { CallTask } from './task.ts'

/** What a speech model hears in an audio file. */
export const transcribe: CallTask<Case, string, string, { normalize?: boolean }> = {
  kind,
  needs: ['transcribe'],
  holds: 'audio',
  options: { normalize: is.boolean },
  reading: ({ normalize }) => ({ normalize }),
  input: ({ state }) => state as string,
  call: (model, path) => model.transcribe!(path),
}
