import { formatFigure } from '../../base/figures.ts'
import { figure, percent, type Plot, tableOf, tiles, type View } from '../../base/view.ts'
import type { GateResult } from '../engine/result.ts'
import type { CompressionFigures } from './result.ts'

const ratio = (value: number | null | undefined): string => formatFigure({ name: 'minRatio', value })

export function compressionView(result: CompressionFigures & Pick<GateResult, 'judged'>): View {
  const { codecs, entropy_bound_ratio: bound, input_bytes: bytes } = result
  if (codecs.length === 0) return []
  const verified = codecs.filter((codec) => codec.verified).sort((a, b) => b.ratio! - a.ratio!)
  const types = result.types.length > 1 ? result.types : []
  const rows = [...verified, ...codecs.filter((codec) => !codec.verified)].map((codec) => [
    codec.name,
    ...[codec.compress_MBps, codec.decompress_MBps, codec.compressed_bytes].map((value) => figure(value)),
    codec.verified ? ratio(codec.ratio) : 'not verified',
    ...types.map(({ type }) => ratio(codec.ratio_by_type?.[type])),
  ])
  const parts = [result, ...types]
  rows.push(['entropy bound', '', '', '', ...parts.map((part) => ratio(part.entropy_bound_ratio))])
  if (types.length > 0)
    rows.push(['share of bytes', '', '', '', ...parts.map((part) => percent(part.input_bytes / bytes))])
  const limits = [...new Set(result.judged?.map(({ limit }) => limit))].filter((limit) => limit !== false)
  const againstSpeed = (title: string, speed: 'compress_MBps' | 'decompress_MBps'): Plot => ({
    type: 'series',
    title,
    series: verified.map((codec) => [[codec[speed]!, codec.ratio!]]),
    joined: false,
    levels: [
      { value: 1, label: '', quiet: true },
      ...(bound === null ? [] : [{ value: bound, label: 'entropy bound', quiet: true }]),
      ...limits.map((value) => ({ value, label: `limit ${value}` })),
    ],
    x: { label: 'MiB/s' },
    y: { label: 'ratio' },
  })
  return [
    tiles({
      'best ratio': verified.length > 0 && ratio(verified[0]!.ratio),
      'entropy bound': bound !== null && ratio(bound),
    }),
    verified.length > 0 && {
      type: 'plots',
      legend: { title: 'Ratio against speed', series: verified.map(({ name }) => name) },
      plots: [againstSpeed('Compressing', 'compress_MBps'), againstSpeed('Decompressing', 'decompress_MBps')],
    },
    tableOf(
      'Codecs, on one thread',
      ['codec', 'MiB/s in', 'MiB/s out', 'bytes', 'ratio', ...types.map(({ type }) => type)],
      rows,
      1,
    ),
  ]
}
