import { join } from 'node:path'
import { expect, test } from 'vitest'
import { readLines } from '../../../src/formats/text-file.ts'
import { collect } from '../../support/backends.ts'
import { scratch } from '../../support/project.ts'

const CHUNK = 2 ** 16

test.for(['\n', '\r\n', '\r', '\r\r\n'])('long lines that end in %j keep their numbers', async (end) => {
  for (const length of [CHUNK - 2, CHUNK - 1, CHUNK, 3 * CHUNK - 1]) {
    const [first, second] = ['a'.repeat(length), 'b'.repeat(2 * CHUNK)]
    const path = join(scratch({ 'a.txt': `${first}${end}${second}` }), 'a.txt')
    expect(await collect(readLines(path))).toEqual([
      { number: 1, text: first },
      { number: 2, text: second },
    ])
  }
})
