import { messageOf } from '../../base/errors.ts'
import { formatFigure, judgeFigure } from '../../base/figures.ts'
import { plural } from '../../base/text.ts'
import { loadBuiltIn } from '../../codecs/built-in.ts'
import { builtInOf } from '../../codecs/registry.ts'
import { type Gate, once } from '../engine/gate.ts'
import { failed, fromVerdict, notRun, type Outcome, passed } from '../engine/result.ts'
import { runGate } from '../engine/run.ts'
import { type NamedCodec, resolveCodecs } from './codecs.ts'
import { plantInCompression } from './faults.ts'
import { codecFigures, inputFigures } from './figures.ts'
import { type Measurement, Workload } from './measure.ts'
import { checkCompressionOptions, type CompressionOptions } from './options.ts'
import type { CodecFigures, CompressionFigures, CompressionResult } from './result.ts'
import { selectRegions } from './select.ts'
import { compressionHeldTo, compressionTerms } from './terms.ts'
import { compressionView } from './view.ts'

export const compressionGate: Gate<CompressionOptions, CompressionFigures> = {
  kind: 'compression',
  plan(options, session) {
    checkCompressionOptions(options)
    const codecs = resolveCodecs(options)
    const rows = new Map<string, CodecFigures>()
    let workload: Workload | undefined
    let entropy: Map<string, number> | undefined

    const prepare = once(async () => {
      workload = new Workload(await selectRegions(options, session.signal), options, session)
      // A wrong dictionary or a missing package is found now, and not after an hour of other codecs.
      const unavailable = new Map<string, string>()
      for (const { name, create, minRatio } of codecs) {
        const builtIn = builtInOf(create())
        if (!builtIn) continue
        await loadBuiltIn(builtIn).catch((error: unknown) => {
          if (options.codecs || minRatio !== undefined || builtIn.dictionary) throw error
          unavailable.set(name, messageOf(error))
        })
      }
      entropy = await workload.entropy()
      return { workload, unavailable }
    })

    async function check(codec: NamedCodec): Promise<Outcome> {
      const { workload, unavailable } = await prepare()
      const reason = unavailable.get(codec.name)
      if (reason) return { ...notRun(reason), requested: true }
      const measurement = await workload.measure(codec)
      const figures = codecFigures(codec.name, measurement, workload)
      rows.set(codec.name, figures)
      const judged = [judgeFigure('minRatio', figures.ratio, codec.minRatio ?? false, codec.name)]
      return { ...judge(measurement, codec.minRatio), judged }
    }

    return {
      checks: codecs.map((codec) => ({ name: codec.name, run: () => check(codec) })),
      terms: () => compressionTerms(options, codecs),
      findings: () => ({
        figures: {
          // First, so that no codec's name can take a figure's place.
          ...Object.fromEntries(rows),
          model: options.model ?? null,
          seed: options.seed ?? 0,
          ...inputFigures(workload, entropy),
          codecs: [...rows.values()],
        },
      }),
    }
  },
  plant: plantInCompression,
  view: compressionView,
  heldTo: compressionHeldTo,
}

function judge({ frames, edges, zerosShrank }: Measurement, minRatio: number | undefined): Outcome {
  if (frames.damagedCount === 0 && edges.damagedCount > 0) return fromVerdict(edges.verdict('edge input'))
  const verdict = frames.verdict('frame', minRatio)
  if (!verdict.pass) return failed(verdict.message)
  // Zeros alone do not decide: a codec whose tables were trained on weights may rightly do badly on them.
  if (!zerosShrank && frames.payloadBytes >= frames.inputBytes) {
    const ratio = formatFigure({ name: 'minRatio', value: frames.ratio })
    return failed(
      `it round-trips and never compresses: neither a megabyte of zeros nor the tensors (ratio ${ratio}) got smaller`,
    )
  }
  return passed(`${verdict.message}, and so did ${plural(edges.frames, 'edge input')}`)
}

/** Checks that each codec gives back every byte of a model's tensors, and measures its ratio and speed. */
export function runCompression(options: CompressionOptions): Promise<CompressionResult> {
  return runGate(compressionGate, options) as Promise<CompressionResult>
}
