import { createHash } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { createServer, type RequestListener } from 'node:http'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { findBeside, resolveModelFile } from '../../../../src/backends/model-file.ts'
import { ROOT, run, scratch } from '../../../support/project.ts'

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

async function hub(listener = healthy, variables: Record<string, string> = {}) {
  const requests: string[] = []
  const server = createServer((request, response) => {
    requests.push([request.method, request.url, request.headers.authorization].join(' ').trim())
    listener(request, response)
  })
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve))
  const home = scratch()
  for (const name of Object.keys(process.env).filter((name) => /^(HF_|HUGGING)/.test(name))) vi.stubEnv(name, '')
  const endpoint = `http://127.0.0.1:${(server.address() as any).port}`
  for (const [name, value] of Object.entries({ HF_ENDPOINT: endpoint, HF_HOME: home, ...variables }))
    vi.stubEnv(name, value)
  onTestFinished(() => {
    vi.unstubAllEnvs()
    server.close().closeAllConnections()
  })
  return { requests, folder: join(home, 'hub', 'models--owner--repo') }
}

test('a file is downloaded once, into the standard cache', async () => {
  const { requests, folder } = await hub(healthy, { HF_TOKEN: 'secret', HF_HUB_ETAG_TIMEOUT: '1500000000' })
  const path = await resolveModelFile(NAME)
  expect(path).toBe(join(folder, 'snapshots', COMMIT, 'onnx', 'model.onnx'))
  expect(readFileSync(path)).toEqual(BYTES)
  expect(readFileSync(join(folder, 'refs', 'main'), 'utf8')).toBe(COMMIT)
  expect(await resolveModelFile(NAME)).toBe(path)
  expect(await resolveModelFile(`hf:owner/repo@${COMMIT}/onnx/model.onnx`)).toBe(path)
  expect(requests).toEqual(
    ['HEAD', 'GET'].map((method) => `${method} /owner/repo/resolve/main/onnx/model.onnx Bearer secret`),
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
])('%s names the file and the cause, and leaves nothing', async (name, listener, cause) => {
  const { folder } = await hub(onGet(listener), name === 'a stall' ? { HF_HUB_DOWNLOAD_TIMEOUT: '0.3' } : {})
  await expect(resolveModelFile(NAME)).rejects.toThrow(new RegExp(`^cannot download ${NAME}: .*${cause}`))
  expect(readdirSync(folder, { recursive: true })).toEqual(['blobs'])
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
