import { statSync } from 'node:fs'
import { resolve } from 'node:path'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { checkValue, is, rule } from '../../base/options.ts'
import { arrayKind } from '../../base/tensor.ts'
import { describeValue } from '../../base/text.ts'
import { showPath } from '../files.ts'

/** What a case's `state` is, where it is not just any JSON value. */
export type Holds = 'text' | 'image' | 'audio' | 'ranking' | 'tensors'

/** Checks a state and gives it in the form that a task takes. A path is taken from `folder`. */
type ReadState = (state: unknown, place: string, folder: string) => unknown

const isString = rule('a string', (value) => typeof value === 'string')

export const STATE_READERS: Record<Holds, ReadState> = {
  text(state, place) {
    checkValue(`${place}: the text`, state, isString)
    return state
  },

  image(state, place, folder) {
    if (arrayKind(state as object) === 'Uint8Array') return state
    if (typeof state === 'string') return state.startsWith('data:') ? state : existingFile(state, place, folder)
    throw new GateInputError(`${place}: an image must be a path, a data URL or bytes, not ${describeValue(state)}`)
  },

  audio(state, place, folder) {
    checkValue(`${place}: the audio file's path`, state, is.text)
    return existingFile(state as string, place, folder)
  },

  ranking(state, place) {
    if (!isRecord(state)) throw new GateInputError(`${place} must be { query, documents }, not ${describeValue(state)}`)
    checkValue(`${place}: query`, state.query, isString)
    checkValue(`${place}: documents`, state.documents, is.listOf(isString))
    return { query: state.query, documents: state.documents }
  },

  tensors(state, place, folder) {
    if (typeof state === 'string') return existingFile(state, place, folder)
    if (isRecord(state) && Object.keys(state).length > 0) return state
    throw new GateInputError(`${place} must be tensors by name, or a file of them, not ${describeValue(state)}`)
  },
}

function existingFile(path: string, place: string, folder: string): string {
  const whole = resolve(folder, path)
  if (statSync(whole, { throwIfNoEntry: false })?.isFile()) return whole
  throw new GateInputError(`${place}: there is no file ${showPath(whole)}`)
}
