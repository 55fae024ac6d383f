import type { Image } from '../backends/answers.ts'
import type { Case } from '../formats/manifest.ts'
import { kind } from '../kinds/detections/index.ts'
import type { Detection } from '../kinds/detections/read.ts'
import { otherOutputs } from './settings/outputs.ts'
import type { CallTask } from './task.ts'

/** A detector's boxes in an image. */
export const detect: CallTask<Case, Image, Detection[]> = {
  kind,
  needs: ['detect'],
  otherOutputs,
  holds: 'image',
  input: ({ state }) => (typeof state === 'string' ? state : Buffer.from(state as Uint8Array)),
  call: (model, image) => model.detect!(image),
}
