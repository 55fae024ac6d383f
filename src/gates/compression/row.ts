import type { StoredFigure, StoredRow } from '../../base/row.ts'
import type { GateResult } from '../engine/result.ts'
import type { CompressionFigures } from './result.ts'

export function compressionRow({
  model,
  n_tensors,
  input_bytes,
  codecs,
  judged,
}: CompressionFigures & GateResult): StoredRow {
  const figures: StoredFigure[] =
    judged ?? codecs.map(({ name, ratio }) => ({ name: 'minRatio', of: name, value: ratio, limit: null, broke: false }))
  return {
    reference: null,
    candidate: model?.replace(/^(?!hf:).*[\\/](?=.)/, '') ?? 'the self-test',
    checked: [
      { count: n_tensors, unit: 'tensor' },
      { count: input_bytes, unit: 'byte' },
    ],
    figures: figures.toSorted((a, b) => Number(b.value) - Number(a.value)),
  }
}
