import { createHash } from 'node:crypto'
import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs'
import type { RequestListener } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { findBeside, resolveModelFile } from '../../../../src/backends/model-file.ts'
import { ROOT, run } from '../../../support/project.ts'
import { scriptedHub } from './scripted-hub.ts'

const BYTES = Buffer.from('weights '.repeat(1000))
const COMMIT = 'c'.repeat(40)
const NAME = 'hf:owner/repo/onnx/model.onnx'
const HEADERS = {
  'x-repo-commit': COMMIT,
  etag: `"${createHash('sha256').update(BYTES).digest('hex')}"`,
  'content-length': BYTES.length,
}

const healthy: RequestListener = (request, response) => {
  if (request.url!.endsWith('model.onnx'))
    response.writeHead(200, HEADERS).end(request.method === 'GET' ? BYTES : undefined)
  else response.writeHead(404).end()
}
const onGet =
  (listener: RequestListener): RequestListener =>
  (request, response) =>
    (request.method === 'GET' ? listener : healthy)(request, response)

const hub = (listener = healthy, variables = {}) => scriptedHub(listener, variables)

test('a file is downloaded once, into the standard cache', async () => {
  const { requests, folder } = await hub(healthy, { HF_TOKEN: 'secret', HF_HUB_ETAG_TIMEOUT: '1500000000' })
  const path = await resolveModelFile(NAME)
  expect(path).toBe(join(folder, 'snapshots', COMMIT, 'onnx', 'model.onnx'))
  expect(readFileSync(path)).toEqual(BYTES)
  expect(readFileSync(join(folder, 'refs', 'main'), 'utf8')).toBe(COMMIT)
  expect(await resolveModelFile(NAME)).toBe(path)
  expect(await resolveModelFile(`hf:owner/repo@${COMMIT}/onnx/model.onnx`)).toBe(path)
  expect(requests).toEqual(
    [`HEAD /owner/repo/resolve/main`, `GET /owner/repo/resolve/${COMMIT}`].map(
      (start) => `${start}/onnx/model.onnx Bearer secret`,
    ),
  )
})

test('two workers at once share one download, which shows progress', async () => {
  const { requests } = await hub(
    onGet((_, response) => {
      response.writeHead(200, HEADERS).write(BYTES.subarray(0, 10))
      setTimeout(() => response.end(BYTES.subarray(10)), 2500)
    }),
  )
  const script = `import('./dist/backends/model-file.js').then(async (m) => console.log(fs.statSync(await m.resolveModelFile('${NAME}')).size))`
  const workers = await Promise.all([1, 2].map(() => run(process.execPath, ['-e', script], { cwd: ROOT })))
  expect(workers.map(({ stdout }) => Number(stdout))).toEqual([BYTES.length, BYTES.length])
  expect(requests.filter((request) => request.startsWith('GET'))).toHaveLength(1)
  expect(workers.map(({ stderr }) => stderr).join('')).toContain(`${NAME}: 0 of 0 MB`)
})

test.each<[string, RequestListener, string]>([
  [
    'a cut',
    (_, response) => response.writeHead(200, HEADERS).write(BYTES.subarray(0, 10), () => response.destroy()),
    'other side closed',
  ],
  ['a short body', (_, response) => response.end('short'), 'got 5 of 8000 bytes'],
  ['other bytes', (_, response) => response.end(Buffer.alloc(BYTES.length)), 'do not have the SHA-256'],
  ['a stall', (_, response) => response.writeHead(200, HEADERS).write('x'), 'HF_HUB_DOWNLOAD_TIMEOUT'],
  ['a refusal', (_, response) => response.writeHead(403).end(), 'set HF_TOKEN'],
])('%s names the file and the cause, and leaves no part of it', async (name, listener, cause) => {
  const { folder } = await hub(onGet(listener), name === 'a stall' ? { HF_HUB_DOWNLOAD_TIMEOUT: '0.1' } : {})
  await expect(resolveModelFile(NAME)).rejects.toThrow(new RegExp(`^cannot download ${NAME}: .*${cause}`))
  expect(readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()).toEqual([
    'blobs',
    'refs',
    join('refs', 'main'),
  ])
})

test('a file that is not there is an error, or remembered as absent when it is optional', async () => {
  const { requests } = await hub()
  await expect(resolveModelFile('hf:owner/repo/absent.gguf')).rejects.toThrow('hf:owner/repo/absent.gguf: HTTP 404')
  expect(await findBeside(NAME, 'config.json')).toBeUndefined()
  const asked = requests.length
  expect(await findBeside(NAME, 'config.json')).toBeUndefined()
  expect(requests).toHaveLength(asked)
})

test('offline, or with a bad name, nothing is asked', async () => {
  const { requests } = await hub(healthy, { HF_HUB_OFFLINE: '1' })
  await expect(resolveModelFile(NAME)).rejects.toThrow('HF_HUB_OFFLINE is set')
  await expect(resolveModelFile('hf:owner/repo')).rejects.toThrow('does not name a file')
  await expect(resolveModelFile('hf:owner/repo/../../x')).rejects.toThrow('does not name a file')
  expect(requests).toEqual([])
})

test.for([408, 429, 500, 502, 503, 504])('asks again after a %i, a bounded number of times', async (status) => {
  let busy = 0
  const { requests } = await hub((request, response) =>
    ++busy % 3 === 0 && request.url!.endsWith('.onnx')
      ? healthy(request, response)
      : response.writeHead(status, { 'retry-after': '0' }).end(),
  )
  expect(readFileSync(await resolveModelFile(NAME))).toEqual(BYTES)
  await expect(findBeside(NAME, 'config.json')).rejects.toThrow(`HTTP ${status}`)
  expect(requests).toHaveLength(3 + 3 + 5)
})

test("waits for the rate limit's reset, says so, and can be stopped meanwhile", async () => {
  const { requests } = await hub((_, response) =>
    response.writeHead(429, { ratelimit: '"resolvers";r=0;t=55', 'retry-after': '0' }).end(),
  )
  const stop = new AbortController()
  const write = vi.spyOn(process.stderr, 'write').mockImplementationOnce(() => (stop.abort(new Error('stopped')), true))
  onTestFinished(() => write.mockRestore())
  await expect(resolveModelFile(NAME, stop.signal)).rejects.toThrow('stopped')
  expect(write).toHaveBeenCalledWith(`${NAME}: HTTP 429, so trying again in 56 s\n`)
  expect(requests).toHaveLength(1)
})

test.for([true, false])('a download that keeps breaking goes on, where ranges are served: %s', async (ranges) => {
  const starts: number[] = []
  await hub(
    onGet(({ headers }, response) => {
      const asked = Number(/\d+/.exec(headers.range ?? '0')![0])
      const [from, to] = [ranges ? asked : 0, starts.push(asked) * 1000]
      response.writeHead(from ? 206 : 200, { 'content-length': BYTES.length - from, connection: 'close' })
      response.write(BYTES.subarray(from, to), () => setTimeout(() => response.destroy(), 30))
    }),
  )
  expect(readFileSync(await resolveModelFile(NAME))).toEqual(BYTES)
  expect(starts[1]).toBe(1000)
})

test('a file that is too large for HTTP names the command that fetches it', async () => {
  await hub(({ method }, response) =>
    method === 'HEAD'
      ? response.writeHead(200, { ...HEADERS, 'x-linked-size': 60e9 }).end()
      : response.writeHead(400).end(),
  )
  await expect(resolveModelFile(NAME)).rejects.toThrow(`hf download owner/repo onnx/model.onnx --revision ${COMMIT}`)
})

test('without symlinks, the file is stored once, and a worker that waited leaves it alone', async () => {
  const { requests, folder } = await hub(healthy, { HF_HUB_DISABLE_SYMLINKS: '1' })
  const files = await Promise.all([1, 2].map(async () => lstatSync(await resolveModelFile(NAME))))
  expect(files.map((file) => [file.isFile(), file.size, file.ino])).toEqual(
    Array(2).fill([true, BYTES.length, files[0].ino]),
  )
  expect(readdirSync(join(folder, 'blobs'))).toEqual([])
  expect(requests.filter((request) => request.startsWith('GET'))).toHaveLength(1)
})

test("a 404 that is not the hub's own word is asked again in a later run, unless that is offline", async () => {
  let listener = healthy
  const { folder } = await hub((request, response) => listener(request, response))
  await resolveModelFile(NAME)
  expect(await findBeside(NAME, 'modules.json')).toBeUndefined()
  // Python would believe a mark there.
  expect(existsSync(join(folder, '.no_exist'))).toBe(false)

  listener = (request, response) => response.writeHead(200, HEADERS).end(request.method === 'GET' ? BYTES : undefined)
  vi.setSystemTime(Date.now() + 120_000)
  onTestFinished(() => void vi.useRealTimers())
  vi.stubEnv('HF_HUB_OFFLINE', '1')
  expect(await findBeside(NAME, 'modules.json')).toBeUndefined()
  vi.stubEnv('HF_HUB_OFFLINE', '')
  expect(await findBeside(NAME, 'modules.json')).toBe('hf:owner/repo/modules.json')
})

test.for([
  ['git', `blob ${BYTES.length}\0`],
  ['a mirror', ''],
])('a small file is held to the SHA-1 that %s gives it', async ([, header]) => {
  const etag = createHash('sha1').update(header).update(BYTES).digest('hex')
  let bytes = Buffer.alloc(BYTES.length)
  await hub(({ method }, response) =>
    response.writeHead(200, { ...HEADERS, etag }).end(method === 'GET' ? bytes : undefined),
  )
  await expect(resolveModelFile(NAME)).rejects.toThrow('do not have the SHA-1')
  bytes = BYTES
  expect(readFileSync(await resolveModelFile(NAME))).toEqual(BYTES)
})
