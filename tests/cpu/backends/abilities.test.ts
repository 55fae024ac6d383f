import { join } from 'node:path'
import { expect, test } from 'vitest'
import { ABILITY_NAMES } from '../../../src/backends/abilities.ts'
import { recorded } from '../../../src/core.ts'
import { opened } from '../../support/backends.ts'
import { backend } from '../../support/classifiers.ts'
import { scratch } from '../../support/project.ts'
import { toy } from '../gates/contract/toy-model.ts'

test('a recording keeps every ability of the table but `prepare`, which only splits a timing', async () => {
  expect(Object.keys(toy).sort()).toEqual(ABILITY_NAMES.toSorted())
  const path = join(scratch(), 'toy.jsonl')
  await opened(recorded(backend('toy', toy), path, { mode: 'record', version: '1' }))
  const replay = await opened(recorded(backend('toy', {}), path, { mode: 'replay', version: '1' }))
  expect(ABILITY_NAMES.filter((name) => replay[name] === undefined)).toEqual(['prepare'])
  expect(replay).toMatchObject({ contextSize: toy.contextSize, vision: true })
})
