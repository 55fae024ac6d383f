import type { Detection } from '../../kinds/detections/read.ts'
import type { Abilities } from '../backend.ts'
import { readImage } from '../image-bytes.ts'
import { noting } from '../onnx/doubts.ts'
import { tryImage } from './classifiers.ts'
import { type Head, holdsNaN } from './head.ts'

const UNSURE_UNSEEN =
  "boxes with a score under 0.9, the pipeline's threshold, were left out. For more, give callOptions: { threshold }"

export const detector: Head = {
  trial: tryImage,

  abilities({ pipeline, config, callOptions }) {
    const detect: Abilities['detect'] = async (image) => {
      const images = [new Uint8Array((await readImage(image)).bytes)]
      const called = await pipeline.call({ images, args: [callOptions] })
      if (holdsNaN(called)) return [{ label: 'NaN', score: NaN, box: { xmin: 0, ymin: 0, xmax: 0, ymax: 0 } }]
      return (called.output as Detection[][])[0]!
    }
    const labels = Object.values(config.id2label ?? {}).map(String)
    return noting(
      { detect, outputSettings: { labels } },
      { detect: [callOptions.threshold === undefined && UNSURE_UNSEEN] },
    )
  },
}
