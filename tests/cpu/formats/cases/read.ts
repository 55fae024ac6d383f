import { join } from 'node:path'
import { type CaseReading, readCases, readChoices } from '../../../../src/formats/manifest.ts'
import { scratch } from '../../../support/project.ts'

/** A classifier's cases, with each one's text and answer, and the notes without their folder. */
export async function readPath(path: string, reading: CaseReading = {}) {
  const { cases, notes } = await readCases(path, { options: ['neg', 'pos'], ...reading, readCase: readChoices })
  return {
    cases,
    pairs: cases.map(({ state, expected }) => [state, expected]),
    notes: notes.map((note) => note.replaceAll(/\S*model-gates-\w+\W/g, '')),
  }
}

export const readFile = (name: string, contents: string | Uint8Array, reading?: CaseReading) =>
  readPath(join(scratch({ [name]: contents }), name), reading)
