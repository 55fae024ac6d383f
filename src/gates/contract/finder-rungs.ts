// The abilities that find things in an input: spans, boxes and words.
import type { Image } from '../../backends/answers.ts'
import { describeValue, formatCount, formatNumber, plural, printable } from '../../base/text.ts'
import { readPixels } from '../../formats/image/read-pixels.ts'
import { EDGES } from '../../kinds/detections/read.ts'
import { isFlaw, sayFlaw } from '../../kinds/flaw.ts'
import { detect as detectTask } from '../../tasks/detect.ts'
import { tag as tagTask } from '../../tasks/tag.ts'
import { transcribe as transcribeTask } from '../../tasks/transcribe.ts'
import { notRun } from '../engine/result.ts'
import {
  callAll,
  dependsOnInput,
  refusesTooLong,
  repeats,
  sampleName,
  type Subject,
  wellFormed,
} from './common-rungs.ts'
import { exactly, outputOf, scaled } from './outputs.ts'
import { demand, type Rung, type RungContext } from './rung.ts'
import { DEFAULT_SAMPLES, twoImages, words } from './samples.ts'

/** `wellFormed`, where an empty result is well formed too, and proves nothing. */
function findsSomething<Input>(subject: Subject<Input> & { ability: 'tag' | 'detect' | 'transcribe' }): Rung {
  const { ability } = subject
  const base = wellFormed(subject)
  return {
    ...base,
    async check(context) {
      const outputs = await callAll(subject, context)
      if (outputs.some(({ exact }) => exact !== '')) return `${plural(outputs.length, 'result')} checked`
      demand(context.samples[ability] === DEFAULT_SAMPLES[ability], 'it finds nothing in any sample')
      return notRun(`give it inputs in samples.${ability}, in which it finds something`)
    },
  }
}

const tag = {
  ability: 'tag',
  anySize: true,
  inputs: ({ samples }) => samples.tag,
  async call(text, context) {
    const spans = await outputOf(tagTask, text, context)
    const places = spans.map(({ label, start, end }) => `${label} ${start} to ${end}`)
    return {
      ...scaled(
        spans.flatMap(({ score }) => score ?? []),
        places.join(', '),
      ),
      scale: 1,
    }
  },
} as const satisfies Subject<string>
const tags = findsSomething(tag)

// Each way of counting gives this another length.
const LEAD = '🙂 🙂 é. '
const MISCOUNTS = { 'code points, as Python does': Array.from(LEAD).length, 'UTF-8 bytes': Buffer.byteLength(LEAD) }

const countsAsJavaScript: Rung = {
  name: "tag: text.slice(start, end) is a span's text",
  needs: ['tag'],
  restsOn: [tags],
  next: 'count start and end in UTF-16 code units, as JavaScript does.',
  async check(context) {
    const shifts: number[] = []
    for (const text of context.samples.tag) {
      const [plain, led] = [await outputOf(tagTask, text, context), await outputOf(tagTask, LEAD + text, context)]
      for (const { label, start, end } of plain)
        shifts.push(
          ...led.flatMap((one) =>
            one.label === label && one.end - one.start === end - start ? one.start - start : [],
          ),
        )
    }
    const having = (shift: number): number => shifts.filter((one) => one === shift).length
    const right = having(LEAD.length)
    for (const [how, shift] of Object.entries(MISCOUNTS))
      demand(
        having(shift) <= right,
        `after ${describeValue(LEAD)} a span moves by ${shift}, not ${LEAD.length}, so it counts ${how}`,
      )
    return right > 0
      ? `${plural(right, 'span')} kept in place after emoji`
      : notRun('no span was found again after emoji')
  },
}

const PLAIN_IMAGE = { width: 640, height: 480 }

const detect = {
  ability: 'detect',
  anySize: true,
  inputs: ({ samples }) => (samples.detect.length > 0 ? samples.detect : twoImages(PLAIN_IMAGE)),
  async call(image, context) {
    const found = await outputOf(detectTask, image, context)
    const values = found.flatMap(({ score, box }) => [score, ...EDGES.map((edge) => box[edge])])
    return scaled(values, found.map(({ label }) => label).join(', '))
  },
} as const satisfies Subject<Image>
const detects = findsSomething(detect)

/** A detector's boxes may overhang the edge a little. */
const OVERHANG = 0.1

async function sizeOf(image: Image, { samples }: RungContext): Promise<{ width: number; height: number }> {
  const size = samples.detect.length > 0 ? await readPixels(image) : PLAIN_IMAGE
  if (isFlaw(size)) throw new Error(sayFlaw('the image', size))
  return size
}

const boxesFit: Rung = {
  name: "detect: boxes are in the image's own pixels",
  needs: ['detect'],
  restsOn: [detects],
  next: 'scale each box back from the size that the model saw to the size of the image that was given.',
  async check(context) {
    const reaches: number[] = []
    for (const [at, image] of detect.inputs(context).entries()) {
      const { width, height } = await sizeOf(image, context)
      for (const { label, box } of await outputOf(detectTask, image, context)) {
        const shares = [box.xmin / width, box.ymin / height, box.xmax / width, box.ymax / height]
        const edges = EDGES.map((edge) => formatNumber(box[edge], 4)).join(', ')
        demand(
          shares.every((share) => share >= -OVERHANG && share <= 1 + OVERHANG),
          `${sampleName(at)} is ${formatCount(width)} by ${formatCount(height)}, and its ${printable(label)} has the box ${edges}`,
        )
        reaches.push(Math.max(box.xmax, box.ymax))
      }
    }
    demand(
      reaches.some((reach) => reach > 1 + OVERHANG),
      'every box ends within the first pixel, so they are shares of the image',
    )
    return `${plural(reaches.length, 'detection')} within the image`
  },
}

const transcribe = {
  ability: 'transcribe',
  inputs: ({ samples }) => samples.transcribe,
  call: async (path, context) => exactly((await outputOf(transcribeTask, path, context)).text.trim()),
} as const satisfies Subject<string>
const transcribes = findsSomething(transcribe)

export const FINDER_RUNGS: Rung[] = [
  tags,
  repeats(tag, tags),
  dependsOnInput(tag, tags),
  countsAsJavaScript,
  refusesTooLong(tags, (tokens, { abilities }) => abilities.tag(words(tokens))),
  detects,
  repeats(detect, detects),
  dependsOnInput(detect, detects),
  boxesFit,
  transcribes,
  repeats(transcribe, transcribes),
  dependsOnInput(transcribe, transcribes),
]
