import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { readModel, readTensorBytes } from '../../../src/core.ts'
import { scratch } from '../../support/project.ts'
import { gguf, safetensors } from './model-files.ts'

const layout = {
  alignment: 8,
  keys: [['words', 9, ({ u32, u64, text }) => [u32(8), u64(2), text('a'), text('bc')]]],
  tensors: [
    { name: 'a', dims: [3, 2] },
    { name: 'b', dims: [32], type: 2, offset: 24 },
  ],
  data: 42,
}
const entries = {
  a: { dtype: 'F32', shape: [2, 3], data_offsets: [0, 24] },
  b: { dtype: 'U8', shape: [18], data_offsets: [24, 42] },
}

const FILES = [
  ['little.gguf', gguf(layout)],
  ['big.gguf', gguf({ ...layout, big: true })],
  ['model.safetensors', safetensors({ __metadata__: { format: 'a longer text' }, ...entries }, 42)],
]

test.for(FILES)('a mutated header of %s is refused clearly, or gives ranges inside the file', async ([name, file]) => {
  const path = join(scratch(), name)
  const outcomes = { read: 0, refused: 0 }
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(0, 1, 0xff, ...Buffer.from('0129e-"')))
  const edits = fc.array(fc.tuple(fc.nat(file.length - 43), byte), { minLength: 1, maxLength: 3 })

  const property = fc.asyncProperty(edits, async (changes) => {
    const mutated = Buffer.from(file)
    for (const [at, value] of changes) mutated[at] = value
    writeFileSync(path, mutated)
    const model = await readModel(path).catch((error) => {
      // An error that the reader did not foresee comes wrapped, with a cause.
      expect([error.name, error.cause, error.message.includes('\n')]).toEqual(['GateInputError', undefined, false])
    })
    outcomes[model ? 'read' : 'refused']++
    let end = 0
    for (const tensor of model?.tensors.filter(({ byteLength }) => byteLength > 0) ?? []) {
      expect(tensor.offset).toBeGreaterThanOrEqual(end)
      end = tensor.offset + (await readTensorBytes(tensor)).length
    }
  })
  await fc.assert(property, { seed: 3, numRuns: 1000 })
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(10)
})

test.for(FILES)('%s is refused when it is cut anywhere', async ([name, file]) => {
  const path = join(scratch(), name)
  for (let length = 4; length < file.length; length++) {
    writeFileSync(path, file.subarray(0, length))
    await expect(readModel(path)).rejects.toThrow('cut short')
  }
})
