import { createHash } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import type { AddressInfo } from 'node:net'
import { join } from 'node:path'
import { onTestFinished, vi } from 'vitest'
import { scratch } from '../../../support/project.ts'

/** Makes a loopback server the hub, with an empty cache, for the length of a test. */
export async function scriptedHub(listener: RequestListener, variables: Record<string, string> = {}) {
  const requests: string[] = []
  const server = createServer((request, response) => {
    requests.push([request.method, request.url, request.headers.authorization].join(' ').trim())
    listener(request, response)
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const home = scratch()
  for (const name of Object.keys(process.env).filter((name) => /^(HF_|HUGGING|TRANSFORMERS_)/.test(name)))
    vi.stubEnv(name, undefined)
  const endpoint = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  for (const [name, value] of Object.entries({ HF_ENDPOINT: endpoint, HF_HOME: home, ...variables }))
    vi.stubEnv(name, value)
  onTestFinished(() => {
    vi.unstubAllEnvs()
    server.close().closeAllConnections()
  })
  return { requests, folder: join(home, 'hub', 'models--owner--repo') }
}

type Files = Record<string, string | Uint8Array>
const digest = (algorithm: string, bytes: string | Uint8Array) => createHash(algorithm).update(bytes).digest('hex')

/** owner/repo with a history. `push` makes a commit that holds those files alone. */
export async function scriptedRepository(first: Files) {
  const commits = new Map<string, Files>()
  const refs = new Map<string, string>()
  let pushes = 0
  function push(files: Files, ref = 'main') {
    const commit = digest('sha1', String(pushes++))
    commits.set(commit, files)
    refs.set(ref, commit)
    return commit
  }
  const commit = push(first)
  const hub = await scriptedHub(({ url, method }, response) => {
    const [revision, ...path] = url!.split('/').slice(4).map(decodeURIComponent)
    const at = refs.get(revision) ?? revision
    if (!commits.has(at)) return response.writeHead(404, { 'x-error-code': 'RevisionNotFound' }).end()
    const bytes = commits.get(at)![path.join('/')]
    if (!bytes) return response.writeHead(404, { 'x-error-code': 'EntryNotFound', 'x-repo-commit': at }).end()
    const headers = { 'x-repo-commit': at, etag: digest('sha256', bytes), 'content-length': Buffer.byteLength(bytes) }
    return response.writeHead(200, headers).end(method === 'GET' ? bytes : undefined)
  })
  return { ...hub, commit, commits, push }
}
