import { sum } from '../../base/statistics.ts'
import { blockOf } from '../../formats/model/blocks.ts'
import type { Measurement, Workload } from './measure.ts'
import { HEADER } from './pieces.ts'
import type { CodecFigures, CompressionFigures } from './result.ts'

type InputFigures = Omit<CompressionFigures, 'model' | 'seed' | 'codecs'>

export function inputFigures(workload: Workload | undefined, entropy: Map<string, number> | undefined): InputFigures {
  const tensors = workload?.regions.filter(({ type }) => type !== HEADER) ?? []
  const bytesByType = [...(workload?.bytesByType ?? [])]
  const inputBytes = workload?.inputBytes ?? 0
  const bound = (bytes: number, ideal: number | undefined): number | null => (ideal ? bytes / ideal : null)
  return {
    input_bytes: inputBytes,
    n_tensors: tensors.length,
    n_blocks: sum(bytesByType.map(([type, bytes]) => bytes / (blockOf(type)?.bytes ?? Infinity))),
    entropy_bound_ratio: bound(inputBytes, sum(entropy?.values() ?? [])),
    types: bytesByType.map(([type, bytes]) => ({
      type,
      n_tensors: tensors.filter((tensor) => tensor.type === type).length,
      input_bytes: bytes,
      entropy_bound_ratio: bound(bytes, entropy?.get(type)),
    })),
  }
}

export function codecFigures(name: string, { frames, edges, payloads }: Measurement, workload: Workload): CodecFigures {
  const verified = frames.verdict('frame').pass && edges.damagedCount === 0
  const ifVerified = <T>(value: T): T | null => (verified ? value : null)
  const speed = (ms: number): number => frames.inputBytes / 2 ** 20 / (ms / 1000)
  const ratios = [...workload.bytesByType].map(([type, bytes]) => [type, bytes / payloads.get(type)!] as const)
  return {
    name,
    verified,
    compressed_payload_bytes: ifVerified(frames.payloadBytes),
    external_profile_bytes: ifVerified(frames.profileBytes),
    compressed_bytes: ifVerified(frames.compressedBytes),
    ratio: ifVerified(frames.ratio),
    compress_MBps: ifVerified(speed(frames.compressMs)),
    decompress_MBps: ifVerified(speed(frames.decompressMs)),
    ratio_by_type: ifVerified(Object.fromEntries(ratios)),
  }
}
