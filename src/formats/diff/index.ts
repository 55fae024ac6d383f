import { GateInputError } from '../../base/errors.ts'
import { showPath } from '../files.ts'
import { withModelFile } from '../model/bytes.ts'
import { malformed } from '../model/model.ts'
import { readAnyModel } from '../model/read.ts'
import { AREAS, type DiffFindings, type ModelDifference, type ModelSource } from './difference.ts'
import { diffGguf } from './gguf.ts'
import { diffOnnx } from './onnx/index.ts'
import { pairSafetensors } from './safetensors.ts'
import { diffSideFiles } from './side-files.ts'
import { OpenFiles } from './weight.ts'
import { diffWeights, type WeightReading, type WeightCounts, type WeightPair } from './weights.ts'

export interface ModelDiff {
  format: 'gguf' | 'safetensors' | 'onnx'
  /** What quantization does not account for. Damaged weights come first, the furthest off at the top. */
  differences: ModelDifference[]
  weights: WeightCounts
  /** What was not compared. */
  notes: string[]
}

const FORMAT_NAMES = { gguf: 'GGUF', safetensors: 'safetensors', onnx: 'ONNX' }

export async function diffSources(sources: [ModelSource, ModelSource], reading: WeightReading): Promise<ModelDiff> {
  const [format, other] = [await formatOf(sources[0].path), await formatOf(sources[1].path)]
  if (format !== other) {
    throw new GateInputError(
      `cannot compare ${FORMAT_NAMES[format]} (${showPath(sources[0].path)}) with ${FORMAT_NAMES[other]} (${showPath(sources[1].path)}): both files must have one format. An agreement gate compares their outputs.`,
    )
  }
  const found: DiffFindings = { differences: [], notes: [] }
  const files = new OpenFiles()
  try {
    const pairs = await pairsOf(format, sources, found, files)
    const weights = await diffWeights(pairs, found, reading)
    const off = found.differences.filter(({ area }) => area === 'weights').length
    // Then the weights were trained or replaced, and would bury all else.
    const isAnother = off > Math.max(4, pairs.filter(({ area }) => area !== 'graph').length / 2)
    if (isAnother) found.notes.unshift('most weights differ, so this is no quantization of the same weights')
    const rank = ({ area }: ModelDifference): number =>
      isAnother && area === 'weights' ? AREAS.length : AREAS.indexOf(area)
    return { format, differences: found.differences.sort((a, b) => rank(a) - rank(b)), weights, notes: found.notes }
  } finally {
    files.close()
  }
}

async function pairsOf(
  format: ModelDiff['format'],
  sources: [ModelSource, ModelSource],
  found: DiffFindings,
  files: OpenFiles,
): Promise<WeightPair[]> {
  const tied = format !== 'gguf' && (await diffSideFiles(sources, found))
  if (format === 'onnx') return diffOnnx(sources, found, files)
  const read = (source: ModelSource): ReturnType<typeof readAnyModel> =>
    readAnyModel(source.path, (name) => source.locate(name))
  const [reference, candidate] = [await read(sources[0]), await read(sources[1])]
  return format === 'gguf'
    ? diffGguf(reference, candidate, found, files)
    : pairSafetensors(reference, candidate, files, tied)
}

/** The content decides, then the name. */
export async function formatOf(path: string): Promise<ModelDiff['format']> {
  const start = await withModelFile(path, (file) => file.start.toString('latin1'))
  if (start.startsWith('GGUF')) return 'gguf'
  if (start.startsWith('\0\0\0\0{', 4)) return 'safetensors'
  const [, ending] = /\.(gguf|safetensors|onnx|index\.json)$/i.exec(path) ?? []
  if (ending) return ending.endsWith('json') ? 'safetensors' : (ending.toLowerCase() as ModelDiff['format'])
  // An ONNX file starts with its IR version.
  if (start.startsWith('\b') && !start.startsWith('ORTM', 4)) return 'onnx'
  throw malformed(path, 'it is not a GGUF, safetensors or ONNX file')
}
