import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { decompress as unzstd } from 'zstd-napi'
import { baselineCodec, commandCodec, compareRoundTrip } from '../../../src/core.ts'
import { isRunning } from '../../support/processes.ts'
import { scratch } from '../../support/project.ts'
import { generated, noise } from './data.ts'

describe('baselines', () => {
  test.for([
    ['zstd3_raw', '28b52ffd'],
    ['zstd19_raw', '28b52ffd'],
    ['xz9', 'fd377a58'],
    ['gzip6', '1f8b08'],
    ['brotli_q9', ''],
  ])('%s writes its standard format, and compresses', async ([name, magic]) => {
    const bytes = generated('Q4_K', 100)
    expect(Buffer.from(await baselineCodec(name).compress(bytes)).toString('hex')).toMatch(new RegExp(`^${magic}`))
    await expect(() => baselineCodec(name)).toRoundTripLosslessly(bytes, { minRatio: 1.5 })
  })

  test('zstd19_bytegrouped joins four runs, and leaves other input ungrouped', async () => {
    const codec = baselineCodec('zstd19_bytegrouped')
    const bytes = noise(288)
    const run = (start, end) => [...bytes.subarray(start, end), ...bytes.subarray(144 + start, 144 + end)]
    const inside = async (input, type) => [...unzstd((await codec.compress(input, { type })).subarray(1))]
    const codes = run(16, 144)
    expect(await inside(bytes, 'Q4_K')).toEqual([
      ...run(0, 4),
      ...run(4, 16),
      ...codes.map((byte) => byte & 15),
      ...codes.map((byte) => byte >> 4),
    ])
    expect(await inside(bytes, 'Q4_0')).toEqual([...bytes])
    expect(await inside(bytes.subarray(1), 'Q4_K')).toEqual([...bytes.subarray(1)])
    await expect(codec).toRoundTripLosslessly([bytes, noise(272)], { type: 'Q4_K' })
  })

  test('zstd19_dict uses its dictionary, and pays for it', async () => {
    const dictionary = noise(5000)
    const verdict = await compareRoundTrip(() => baselineCodec('zstd19_dict', { dictionary }), dictionary)
    expect(verdict.compressedBytes).toSatisfy((bytes) => bytes > 5000 && bytes < 5100)
  })

  test('misuse throws', () => {
    expect(() => baselineCodec('gzip')).toThrow('Did you mean "gzip6"?')
    expect(() => baselineCodec('zstd19_dict')).toThrow('needs a dictionary')
    expect(() => baselineCodec('xz9', { dictionary: noise(9) })).toThrow('xz9 takes no dictionary')
  })
})

describe('a pair of commands', () => {
  const node = (script, ...args) => [process.execPath, '-e', script, ...args]
  const piped = (call) => node(`process.stdout.write(zlib.${call}(fs.readFileSync(0)))`)
  const bytes = generated('BF16', 200_000)

  test('works through pipes, with more than a pipe holds', async () => {
    const codec = commandCodec({ compress: piped('gzipSync'), decompress: piped('gunzipSync'), profile: noise(7) })
    const verdict = await compareRoundTrip(codec, bytes, { minRatio: 1.1 })
    expect(verdict).toMatchObject({ pass: true, message: expect.stringContaining('the profile is 7') })
  })

  test('works through files, and passes the type as one word', async () => {
    const script =
      'const [, from, to, type] = process.argv; fs.writeFileSync(to, zlib.gzipSync(type + fs.readFileSync(from)))'
    const codec = commandCodec({
      compress: node(script, '{input}', '{output}', 'type={type};'),
      decompress: ['unused'],
    })
    expect(String(gunzipSync(await codec.compress(Buffer.from('abc'), { type: 'a $b {input}' })))).toBe(
      'type=a $b {input};abc',
    )
  })

  test.for([
    [{ compress: node('console.error("out of tables"); process.exit(3)') }, 'ended with code 3: out of tables'],
    [{ compress: ['no-such-program-here'] }, 'no-such-program-here was not found'],
    [{ compress: node('', '{output}') }, 'did not write {output}'],
    [{ compress: node('setInterval(() => {}, 1000)'), timeout: 200 }, 'took more than 200 ms'],
  ])('fails with the cause (%#)', async ([options, cause]) => {
    const verdict = await compareRoundTrip(commandCodec({ decompress: ['unused'], ...options }), bytes)
    expect(verdict).toMatchObject({ pass: false, message: expect.stringContaining(cause) })
  })

  test.skipIf(process.platform === 'win32')('a command that times out leaves no child', async () => {
    const file = join(scratch(), 'pid')
    const compress = ['sh', '-c', 'sleep 600 & echo $! > "$0"; wait', file]
    const codec = commandCodec({ compress, decompress: ['unused'], timeout: 1000 })
    await expect(codec.compress(bytes)).rejects.toThrow('took more than')
    await expect.poll(() => isRunning(Number(readFileSync(file, 'utf8'))), { timeout: 10_000 }).toBe(false)
  })

  test('misuse throws', () => {
    expect(() => commandCodec({ compress: 'zstd -c', decompress: ['zstd'] })).toThrow(
      'an array of a program and its arguments',
    )
    expect(() => commandCodec({ compress: ['a'], decompress: ['b', '{type}'] })).toThrow(
      'decompress cannot take {type}',
    )
  })
})
