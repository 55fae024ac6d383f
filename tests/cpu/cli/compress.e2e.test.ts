// The command and the suite, from the built package.
import { cpSync, mkdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { project, ROOT, run, runCli, runVitest, scratch } from '../../support/project.ts'
import { noise } from '../codecs/data.ts'
import { smallModel } from '../gates/compression/model.ts'

test('--tensor and --dict give the JSON that scripts rely on', async () => {
  const cwd = scratch({ dict: noise(200) })
  const args = [
    '--input',
    await smallModel(),
    '--tensor',
    'blk.0.ffn_down.weight',
    '--dict',
    'dict',
    '--out',
    'out.json',
  ]
  const { code, stdout, stderr } = await runCli(['compress'].concat(args), { cwd })
  expect({ code, stderr }).toMatchObject({ code: 0 })
  const result = JSON.parse(stdout)
  expect(result).toMatchObject({ input_bytes: 5760, n_blocks: 40, zstd19_dict: { external_profile_bytes: 200 } })
  const figures = [
    'compressed_payload_bytes',
    'external_profile_bytes',
    'compressed_bytes',
    'ratio',
    'compress_MBps',
    'decompress_MBps',
  ]
  for (const name of [
    'zstd3_raw',
    'zstd19_raw',
    'zstd19_bytegrouped',
    'zstd19_dict',
    'xz9',
    'brotli_q9',
    'gzip6',
    'planes',
  ]) {
    expect(result[name]).toMatchObject({
      verified: true,
      ...Object.fromEntries(figures.map((figure) => [figure, expect.any(Number)])),
    })
  }
  expect(JSON.parse(readFileSync(join(cwd, 'out.json'), 'utf8'))).toEqual(result)
})

test('the native codecs and planes run on worker threads', async () => {
  const args = ['--input', await smallModel(), '--type', 'Q4_K', '--codecs', 'xz9,zstd3_raw,planes', '--threads', '2']
  const { code, stdout } = await runCli(['compress', ...args])
  expect(JSON.parse(stdout).codecs).toMatchObject([{ verified: true }, { verified: true }, { verified: true }])
  expect(code).toBe(0)
})

test('a run that is aborted inside a native codec does not take the process down', async () => {
  const script = `import { runOnThreads } from ${JSON.stringify(pathToFileURL(join(ROOT, 'dist/gates/compression/threads.js')))}
import { randomBytes } from 'node:crypto'
const piece = (byteLength) => ({ name: 't', type: 'U8', dims: [], source: randomBytes(byteLength), offset: 0, start: 0, byteLength })
const controller = new AbortController()
const pieces = [piece(200_000), piece(2_000_000), piece(1)].values()
await runOnThreads({ name: 'xz9' }, pieces, { threads: 2, signal: controller.signal }, () => controller.abort('stopped')).catch(console.log)`
  expect(await run(process.execPath, ['--input-type=module', '-e', script])).toMatchObject({
    code: 0,
    output: 'stopped\n',
  })
})

test('a pair of commands that loses a byte exits 1, and says where', async () => {
  const node = (expression) => `"${process.execPath}" -e 'process.stdout.write(${expression})'`
  const { code, stdout, stderr } = await runCli([
    ...'compress --self-test --codecs planes'.split(' '),
    `--compress-command=${node('zlib.gzipSync( fs.readFileSync(0) )')}`,
    `--decompress-command=${node('zlib.gunzipSync( fs.readFileSync(0) ).subarray(0, -1)')}`,
  ])
  expect(code).toBe(1)
  expect(stderr).toMatch(/self-test, block 99, qs\n.*14,400 bytes in, 14,399 out/)
  expect(JSON.parse(stdout)).toMatchObject({ pass: false, command: { verified: false }, planes: { verified: true } })
})

test.for([
  [[], 'give --input, or --self-test'],
  [['--input', 'model.gguf'], 'Git LFS pointer'],
  [['--self-test', '--codecs', 'zstd'], 'unknown codec "zstd"'],
  [['--self-test', '--compress-command', 'gzip'], 'give both --compress-command and --decompress-command'],
])('bad input exits 2 with one line: %j', async ([args, message]) => {
  const cwd = scratch({ 'model.gguf': 'version https://git-lfs.github.com/spec/v1\n' })
  const { code, stdout, stderr } = await runCli(['compress'].concat(args), { cwd })
  expect({ code, stdout, lines: stderr.trim().split('\n') }).toEqual({
    code: 2,
    stdout: '',
    lines: [expect.stringContaining(message)],
  })
})

test('with no native package, the default list skips what needs one, and naming it is an error', async () => {
  const folder = scratch({ 'package.json': '{ "type": "module" }' })
  cpSync(join(ROOT, 'dist'), join(folder, 'dist'), { recursive: true })
  mkdirSync(join(folder, 'node_modules'))
  const dependency = join('node_modules', 'fastest-levenshtein')
  symlinkSync(realpathSync(join(ROOT, dependency)), join(folder, dependency), 'junction')
  const compress = (...args) =>
    run(process.execPath, [join(folder, 'dist/cli/bin.js'), 'compress', '--self-test', ...args], {
      env: { NODE_PATH: '' },
    })

  const { code, stdout, stderr } = await compress()
  expect(code).toBe(0)
  expect(stderr).toMatch(/xz9 needs the package lzma-native. Install it: /)
  const { checks, codecs } = JSON.parse(stdout)
  expect(codecs.map(({ name }) => name)).toEqual(['brotli_q9', 'gzip6', 'planes'])
  expect(checks[0]).toMatchObject({ name: 'zstd3_raw', status: 'not-run', requested: true })
  for (const args of [
    ['--codecs', 'planes,zstd3_raw'],
    ['--min-ratio', '0.5'],
  ]) {
    expect(await compress(...args)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('needs the package zstd-napi'),
    })
  }
})

test('the suite has one named test for each codec, and the matcher is registered', async () => {
  const cwd = project({
    'gate.test.ts': `import { pathToFileURL } from 'node:url'
import { expect, test } from 'vitest'
import { describeCompression, planes } from 'vitest-model-gates'
const lazy = { name: 'lazy', compress: (bytes) => bytes, decompress: (frame) => frame }
describeCompression('weights', { selfTest: true, codecs: ['planes', lazy], threads: 2 })
test('zeros', () => expect(planes).toRoundTripLosslessly(new Uint8Array(9999), { minRatio: 100 }))`,
  })
  const { code, output } = await runVitest(cwd, ['--reporter=verbose'])
  expect(code).toBe(1)
  expect(output).toMatch(/✓.* weights > planes[^]*×.* weights > lazy[^]*never compresses[^]*✓.* zeros/)
})
