import { hash } from 'node:crypto'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkValue, is } from '../../base/options.ts'
import { toExactJson } from '../../formats/exact-json.ts'
import { hashPath } from '../../formats/file-hash.ts'
import { showPath } from '../../formats/files.ts'
import { imageBytes } from '../../formats/image/bytes.ts'
import { flawError, isFlaw } from '../../kinds/flaw.ts'
import { ABILITIES, type AbilityName } from '../abilities.ts'

/** A call's arguments as a key. A file counts by its content: its path differs between machines, and outlives a change. */
export async function inputText(call: AbilityName, args: unknown[]): Promise<string> {
  return JSON.stringify(toExactJson(await inputOf(call, args)))
}

/** Part of the key, so that gates with and without `truncate` can share a file, and never an answer. */
export const callName = (call: AbilityName, truncates: boolean): string => (truncates ? `${call}, truncating` : call)

/** What else tells one request from another, for a message that shows only the start of the input. */
export const askedWith = (call: AbilityName, [first]: unknown[]): string =>
  call === 'topTokens' && isRecord(first) ? ` with topTokens: ${String(first.count)}` : ''

async function inputOf(call: AbilityName, [first, ...rest]: unknown[]): Promise<unknown[]> {
  const { images, file } = ABILITIES[call]
  // `embed(texts, undefined)` is `embed(texts)`.
  const others = rest.slice(0, rest.findLastIndex((one) => one !== undefined) + 1)
  if (file) return [await (file === 'image' ? hashImage(first) : hashAudio(first)), ...others]
  if (images === 'each') return [await Promise.all((first as unknown[]).map(withImageHashes))]
  return [images ? await withImageHashes(first) : first, ...others]
}

async function withImageHashes(request: unknown): Promise<unknown> {
  if (!isRecord(request) || !Array.isArray(request.images)) return request
  return { ...request, images: await Promise.all(request.images.map(hashImage)) }
}

async function hashImage(image: unknown): Promise<string> {
  const bytes = await imageBytes(image)
  if (isFlaw(bytes)) throw flawError('an image', bytes)
  return hash('sha256', bytes)
}

async function hashAudio(path: unknown): Promise<string> {
  checkValue("an audio file's path", path, is.text)
  const digest = await hashPath(path as string)
  if (digest === undefined) throw new GateInputError(`there is no audio file ${showPath(path as string)}`)
  return digest
}
