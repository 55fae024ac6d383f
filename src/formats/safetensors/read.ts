import { dirname, join, win32 } from 'node:path'
import { isRecord } from '../../base/errors.ts'
import { describeValue, formatCount } from '../../base/text.ts'
import { showPath } from '../files.ts'
import { withModelFile } from '../model/bytes.ts'
import { checkUniqueNames, type Locate, malformed, type Model, showTensor } from '../model/model.ts'
import { readText } from '../text-file.ts'
import { readSafetensorsHeader } from './header.ts'
import { MAX_JSON_BYTES, parseStrictObject } from './json.ts'

/** Reads the header of a safetensors file, or of every shard that a `.json` index names. */
export async function readSafetensors(
  path: string,
  locate: Locate = (name) => join(dirname(path), name),
): Promise<Model> {
  if (!/\.json$/i.test(path)) return withModelFile(path, readSafetensorsHeader)

  const { shardOf, metadata } = await readIndex(path)
  const shards: Model[] = []
  const missing = new Map(shardOf)
  for (const name of [...new Set(shardOf.values())].sort()) {
    const shard = await withModelFile(await locate(name), readSafetensorsHeader)
    for (const tensor of shard.tensors) if (shardOf.get(tensor.name) === name) missing.delete(tensor.name)
    shards.push(shard)
  }
  for (const [tensor, shard] of missing) throw malformed(path, `${showTensor(tensor)} is not in ${showPath(shard)}`)

  const tensors = shards.flatMap((shard) => shard.tensors)
  checkUniqueNames(tensors)
  return {
    format: 'safetensors',
    byteOrder: 'little',
    files: shards.flatMap((shard) => shard.files),
    metadata,
    tensors,
  }
}

async function readIndex(path: string): Promise<{ shardOf: Map<string, string>; metadata: Map<string, unknown> }> {
  const byteLength = await withModelFile(path, (file) => file.byteLength)
  if (byteLength > MAX_JSON_BYTES)
    throw malformed(path, `an index may have ${formatCount(MAX_JSON_BYTES)} bytes at most`)
  const { weight_map: weightMap, metadata } = parseStrictObject(await readText(path), path, 'it')
  if (!isRecord(weightMap) || Object.keys(weightMap).length === 0) {
    throw malformed(path, 'it is not a safetensors index: it has no weight_map, or an empty one')
  }

  const shardOf = new Map<string, string>()
  for (const [tensor, shard] of Object.entries(weightMap)) {
    // Windows' rules for an absolute path take in POSIX's.
    if (typeof shard !== 'string' || !shard || win32.isAbsolute(shard) || shard.split(/[\\/]/).includes('..')) {
      throw malformed(
        path,
        `${showTensor(tensor)} is in ${describeValue(shard)}, which is not a file in the index's folder`,
      )
    }
    shardOf.set(tensor, shard)
  }
  return { shardOf, metadata: new Map(Object.entries(isRecord(metadata) ? metadata : {})) }
}
