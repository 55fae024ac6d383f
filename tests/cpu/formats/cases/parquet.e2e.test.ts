import { join } from 'node:path'
import { beforeEach, expect, test } from 'vitest'
import { stateText } from '../../../../src/backends/state.ts'
import { readCases } from '../../../../src/formats/manifest.ts'
import { run, scratch } from '../../../support/project.ts'
import { PYTHON, without } from '../../../support/python.ts'
import { readPath } from './read.ts'

const lacking = without('pyarrow')
beforeEach((context) => context.skip(...lacking))

/** Writes each table with pyarrow, and gives the path of one by its name. */
async function written(code: string) {
  const cwd = scratch()
  const prelude = `import json, decimal, pyarrow as pa, pyarrow.parquet as pq
def write(name, columns, metadata=None, **options): pq.write_table(pa.table(columns, metadata=metadata), name + '.parquet', **options)\n`
  expect(await run(PYTHON, ['-c', prelude + code], { cwd })).toMatchObject({ code: 0 })
  return (name: string) => join(cwd, `${name}.parquet`)
}

test('every compression reads, over several row groups', async () => {
  const codecs = ['none', 'snappy', 'gzip', 'zstd', 'brotli', 'lz4']
  const path = await written(`for codec in ${JSON.stringify(codecs)}:
    write(codec, {'Text': ['Grüße', '007', 'c'], 'label': [1, 0, None], 'id': [5, 6, 7]}, compression=codec, row_group_size=2)`)
  for (const codec of codecs) {
    const { pairs, notes } = await readPath(path(codec))
    expect(pairs).toEqual([
      ['Grüße', 'pos'],
      ['007', 'neg'],
      ['c', undefined],
    ])
    expect(notes[0]).toBe(`${codec}.parquet: 1 field not read: id`)
  }
  await expect(readPath(path('none'), { columns: { state: 'review', expected: false } })).rejects.toThrow(
    'Its fields are Text, label, id',
  )
})

test('messages beside a text are refused, unless the text was named', async () => {
  const path = await written(
    `write('chat', {'text': ['a', 'b'], 'messages': [[], [{'role': 'user', 'content': 'b'}]]})`,
  )
  await expect(readCases(path('chat'), {})).rejects.toThrow('row 2 has messages, which would not reach the models')
  expect((await readCases(path('chat'), { columns: { state: 'text' } })).cases).toHaveLength(2)
})

test('no value or order changes', async () => {
  const path = await written(`
write('exact', {'state': [{'order': 2**62 + 1, 'count': 3}], 'options': pa.array([[('2', 'good'), ('0', 'bad')]], pa.map_(pa.string(), pa.string()))})
write('struct', {'text': [b'bytes'], 'options': [{'2': 'good', '0': 'bad'}]})
write('time', {'state': pa.array([1500], pa.timestamp('ns'))})
write('decimal', {'state': [decimal.Decimal('1234567890123456789')]})
write('feeds', {'ids': [[2**62 + 1]]})`)
  const [[exact], [struct]] = [(await readPath(path('exact'))).cases, (await readPath(path('struct'))).cases]
  expect(stateText(exact.state)).toBe('{"order":"4611686018427387905","count":3}')
  expect(struct.state).toBe('bytes')
  for (const { options } of [exact, struct])
    expect(options).toEqual([
      { key: '2', label: 'good' },
      { key: '0', label: 'bad' },
    ])
  expect((await readPath(path('time'))).cases[0].state).toBe('1970-01-01T00:00:00.000001500Z')
  await expect(readPath(path('decimal'))).rejects.toThrow('would be rounded')
  expect((await readCases(path('feeds'), { holds: 'tensors' })).cases[0].state).toEqual({ ids: [2n ** 62n + 1n] })
})

test("a Hugging Face file's class numbers go by its own names, and its images are bytes", async () => {
  const path = await written(`
names = {'huggingface': json.dumps({'info': {'features': {'label': {'names': ['pos', 'neg']}}}})}
write('set', {'image': [{'bytes': b'\\x89PNG', 'path': 'a.png'}] * 2, 'label': [0, -1]}, names)`)
  const { cases } = await readPath(path('set'))
  expect(cases.map(({ expected }) => expected)).toEqual(['pos', undefined])
  expect(cases[0]).toMatchObject({ files: ['a.png'], state: { text: '', images: [Uint8Array.of(0x89, 80, 78, 71)] } })

  const other = await readPath(path('set'), { options: ['LABEL_0', 'LABEL_1'] })
  expect(other.cases[0].expected).toBe('LABEL_0')
  expect(other.notes[0]).toContain('read by its number')
})
