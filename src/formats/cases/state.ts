import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkValue, is, rule } from '../../base/options.ts'
import { arrayKind, isTensor } from '../../base/tensor.ts'
import { describeValue, listNames } from '../../base/text.ts'
import { showPath } from '../files.ts'
import { type Case, hasImages, hasLooseImage, type Holds, isBlank } from './case.ts'
import { readChatRequest } from './chat.ts'
import { parseCell } from './json.ts'
import type { SourceRow } from './row.ts'

type State = Pick<Case, 'state' | 'files'>

const isString = rule('a string', (value) => typeof value === 'string')
const isBytes = (value: unknown): boolean => arrayKind(value as object) === 'Uint8Array'

/** Checks a row's state, and gives it in the form that its task takes. */
export const STATE_READERS: Record<Holds | 'any', (row: SourceRow) => State> = {
  any(row) {
    const listed = [row.list('images', true) ?? []].flat().filter((image) => !isBlank(image))
    const own = row.raw('state') == null && listed.length > 0 ? '' : asImages(textOrValue(row))
    if (listed.length > 0 && hasImages(own))
      throw new GateInputError(`${row.place} has images both in its state and beside it`)
    if (listed.length > 0) {
      const images = listed.map((image) => imageOf(image, row))
      return {
        state: { text: own, images: images.map(({ state }) => state) },
        files: images.flatMap(({ files = [] }) => files),
      }
    }
    if (hasLooseImage(own))
      row.note(
        'with an image in the state that is sent as JSON, not as an image: only a state of exactly { text, images } has images',
      )
    if (own === '') row.note('with an empty text')
    const { folder } = row
    if (!hasImages(own) || folder === undefined) return { state: own }
    const locate = (image: unknown): unknown =>
      typeof image === 'string' && !/^(data|https?):/.test(image) ? resolve(folder, image) : image
    return { state: { ...own, images: own.images.map(locate) } }
  },

  text(row) {
    const state = textOrValue(row)
    checkValue(`${row.place}: the text`, state, isString)
    if (state === '') row.note('with an empty text')
    return { state }
  },

  image: (row) => imageOf(row.raw('state') ?? row.refuseNoState(), row),

  audio(row) {
    const given = row.raw('state') ?? row.refuseNoState()
    if (isBytes(given) || (isRecord(given) && isBytes(given.bytes)))
      throw new GateInputError(
        `${row.place} holds audio as bytes, and a backend takes a file. Save the clips in a folder.`,
      )
    const path = isRecord(given) ? given.path : given
    checkValue(`${row.place}: the audio file's path`, path, is.text)
    return existingFile(path as string, row)
  },

  ranking(row) {
    const beside = row.raw('query') !== undefined || row.raw('documents') !== undefined
    const documents = row.list('documents')
    // Of several columns, a row with fewer documents leaves the last ones empty.
    const filled = Array.isArray(row.layout.documents)
      ? (documents as unknown[]).filter((one) => !isBlank(one))
      : documents
    if (beside && row.raw('state') != null)
      throw new GateInputError(`${row.place} has both a state, and a query or documents`)
    const state = beside ? { query: row.value('query'), documents: filled } : (row.list('state') ?? row.refuseNoState())
    if (!isRecord(state))
      throw new GateInputError(`${row.place} must be { query, documents }, not ${describeValue(state)}`)
    const { query, documents: texts, ...rest } = state
    if (beside && (query === undefined || texts === undefined))
      row.refuseNoState(query === undefined ? 'query' : 'documents')
    checkValue(`${row.place}: query`, query, isString)
    checkValue(`${row.place}: documents`, texts, is.listOf(isString))
    if (Object.keys(rest).length > 0)
      row.note(`with fields of the state that were not read: ${listNames(Object.keys(rest))}`)
    return { state: { query, documents: texts } }
  },

  chat: (row) => ({ state: readChatRequest(row) }),

  tensors(row) {
    const state = row.list('state', true)
    if (typeof state === 'string') return existingFile(state, row)
    // A graph may have an input that is itself named `state`.
    if (isRecord(state) && !isTensor(state) && Object.keys(state).length > 0) return { state }
    const entries = row
      .takeRest()
      .map(([name, value]) => [name, row.untyped ? numbersIn(value as string, name, row) : value])
    return entries.length > 0 ? { state: Object.fromEntries(entries) } : row.refuseNoState()
  },
}

/** `state` may be any value. A field that stands for it by its usual name, or with others, is text. */
function textOrValue(row: SourceRow): unknown {
  const field = row.layout.state
  const value = row.value('state') ?? row.refuseNoState()
  const textOf = (one: unknown, name: string): string => {
    if (Number.isSafeInteger(one)) return String(one)
    checkValue(`${row.place}: ${listNames([name])}`, one, isString)
    return one as string
  }
  if (!Array.isArray(field)) return /^\s*text\s*$/i.test(field!) ? textOf(value, field!) : value
  return (value as unknown[]).flatMap((one, at) => (isBlank(one) ? [] : textOf(one, field[at]!))).join('\n\n')
}

/** `{ images }` and `{ text, images: 'one.png' }` can only mean `{ text, images }`. */
function asImages(state: unknown): unknown {
  if (!isRecord(state) || hasImages(state)) return state
  const { text = '', images, ...rest } = state
  const isImages = Array.isArray(images) || typeof images === 'string' || isBytes(images)
  return isImages && Object.keys(rest).length === 0 ? { text, images: [images].flat() } : state
}

function imageOf(image: unknown, row: SourceRow): State {
  // Hugging Face's `datasets` stores an image as `{ bytes, path }`.
  if (isRecord(image) && isBytes(image.bytes))
    return { state: image.bytes, ...(typeof image.path === 'string' && { files: [image.path] }) }
  const given = isRecord(image) && 'path' in image ? image.path : image
  if (isBytes(given) || (typeof given === 'string' && given.startsWith('data:'))) return { state: given }
  if (typeof given === 'string' && given !== '' && !/^https?:/i.test(given)) return existingFile(given, row)
  throw new GateInputError(`${row.place}: an image must be a path, a data URL or bytes, not ${describeValue(given)}`)
}

function existingFile(path: string, { folder = '.', place }: SourceRow): State {
  const state = resolve(folder, path)
  if (isFile(state)) return { state, files: [path] }
  throw new GateInputError(`${place}: there is no file ${showPath(state)}`)
}

export function isFile(path: string): boolean {
  try {
    return statSync(path).isFile()
  } catch {
    return false
  }
}

function numbersIn(cell: string, name: string, { place }: SourceRow): unknown {
  const where = `${place}: ${listNames([name])}`
  if (!/^\s*[[{\d-]/.test(cell))
    throw new GateInputError(`${where} must be a number or a list of them, not ${describeValue(cell)}`)
  const [value, ...more] = parseCell(`[${cell}]`, where) as unknown[]
  if (more.length > 0)
    throw new GateInputError(
      `${where} must be one number, with a decimal point, or a list in brackets, not ${describeValue(cell)}`,
    )
  return value
}
