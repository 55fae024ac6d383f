import * as Plot from '@observablehq/plot'
import { formatCount } from '../../base/text.ts'
import type { CodecFigures, CompressionResult } from '../../gates/compression/result.ts'
import { type Content, figure, markup, table, tiles } from './markup.ts'
import { colourOf, legend, limitLine, plot, plots, symbolOf } from './plot.ts'

const ratio = (value: number | null | undefined): string => (typeof value === 'number' ? value.toFixed(3) : '–')

export function compressionFigures(result: CompressionResult): Content {
  const { codecs, types, entropy_bound_ratio: bound } = result
  if (codecs.length === 0) return false
  const verified = codecs.filter((codec) => codec.verified).sort((a, b) => b.ratio! - a.ratio!)
  const rows = [...verified, ...codecs.filter((codec) => !codec.verified)].map((codec) => [
    codec.name,
    codec.verified ? ratio(codec.ratio) : markup`<span class="over">not verified</span>`,
    figure(codec.compress_MBps),
    figure(codec.decompress_MBps),
    figure(codec.compressed_bytes),
  ])
  const byType = types.map(({ type, input_bytes, entropy_bound_ratio }) => {
    const best = verified.toSorted((a, b) => (b.ratio_by_type?.[type] ?? 0) - (a.ratio_by_type?.[type] ?? 0))[0]
    return [type, best?.name, ratio(best?.ratio_by_type?.[type]), ratio(entropy_bound_ratio), formatCount(input_bytes)]
  })
  const speeds = [
    againstSpeed('Compressing', verified, 'compress_MBps', bound),
    againstSpeed('Decompressing', verified, 'decompress_MBps', bound),
  ]
  return [
    tiles({
      Tensors: formatCount(result.n_tensors),
      'Input, MiB': figure(result.input_bytes / 2 ** 20),
      'Best ratio': verified[0] && ratio(verified[0].ratio),
      'Entropy bound': bound !== null && ratio(bound),
    }),
    verified.length > 0 && [
      legend(
        'Ratio against speed',
        verified.map(({ name }) => name),
      ),
      plots(speeds),
    ],
    table('Codecs', ['Codec', 'Ratio', 'Compress, MiB/s', 'Decompress, MiB/s', 'Bytes'], rows, 1),
    types.length > 1 && table('By type', ['Type', 'Best codec', 'Ratio', 'Entropy bound', 'Input bytes'], byType, 2),
  ]
}

function againstSpeed(
  caption: string,
  codecs: CodecFigures[],
  speed: 'compress_MBps' | 'decompress_MBps',
  bound: number | null,
): Content {
  return plot(caption, {
    x: { type: 'log', label: 'MiB/s', nice: true, grid: true, ticks: 3, tickFormat: ',~r' },
    y: { label: 'ratio', nice: true, grid: true, ticks: 5, insetTop: 10 },
    marks: [
      Plot.ruleY([1], { strokeOpacity: 0.3 }),
      bound === null ? [] : limitLine(bound, 'entropy bound', { colour: 'var(--quiet)' }),
      codecs.map((codec, series) =>
        Plot.dot([codec], { x: speed, y: 'ratio', fill: colourOf(series), symbol: symbolOf(series), r: 4.5 }),
      ),
    ],
  })
}
