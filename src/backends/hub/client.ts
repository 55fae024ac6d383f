import { createHash } from 'node:crypto'
import { createWriteStream } from 'node:fs'
import { pipeline } from 'node:stream/promises'
import type { HubFile } from './name.ts'
import type { HubSettings } from './settings.ts'

export interface RemoteFile {
  commit: string
  etag: string
  size: number | undefined
}

export class NotOnHub extends Error {}

// Only HEAD and GET are used, since a read-only mirror refuses the POST that `@huggingface/hub` sends.

export async function describeRemote(file: HubFile, settings: HubSettings, signal?: AbortSignal): Promise<RemoteFile> {
  const timeout = AbortSignal.timeout(settings.metadataTimeoutMs)
  const request: RequestInit = {
    method: 'HEAD',
    redirect: 'manual',
    headers: requestHeaders(settings),
    signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
  }
  let url = fileUrl(file, settings)
  let response = await fetch(url, request)
  // A redirect within the hub is a renamed repository. One to another host is the file's storage, and holds the facts itself.
  for (let hops = 0; hops < 5 && response.headers.has('location'); hops++) {
    const next = new URL(response.headers.get('location')!, url)
    if (next.origin !== url.origin) break
    url = next
    response = await fetch(url, request)
  }
  if (response.status >= 400) throw statusError(response)

  const { headers } = response
  const commit = headers.get('x-repo-commit') ?? ''
  const etag = (headers.get('x-linked-etag') ?? headers.get('etag') ?? '').replace(/^W\/|"/g, '')
  // Both become file names.
  if (!/^[\w-]+$/.test(commit) || !/^[\w-]+$/.test(etag)) {
    throw new Error(`${url.host} sent no usable x-repo-commit and etag headers. Is HF_ENDPOINT a Hugging Face hub?`)
  }
  const size = headers.get('x-linked-size') ?? (response.ok ? headers.get('content-length') : null)
  return { commit, etag, size: size === null ? undefined : Number(size) }
}

export async function fetchToFile(
  file: HubFile,
  remote: RemoteFile,
  settings: HubSettings,
  target: { path: string; onBytes: (received: number) => void; signal: AbortSignal | undefined },
): Promise<void> {
  const stall = new AbortController()
  const watchdog = setTimeout(
    () => stall.abort(new Error(`no data for ${settings.stallTimeoutMs / 1000} s (HF_HUB_DOWNLOAD_TIMEOUT)`)),
    settings.stallTimeoutMs,
  )
  const signal = target.signal ? AbortSignal.any([target.signal, stall.signal]) : stall.signal
  const hash = createHash('sha256')
  let received = 0
  try {
    const response = await fetch(fileUrl(file, settings), { headers: requestHeaders(settings), signal })
    if (!response.ok) throw statusError(response)
    await pipeline(async function* () {
      for await (const chunk of response.body ?? []) {
        watchdog.refresh()
        hash.update(chunk)
        received += chunk.length
        target.onBytes(received)
        yield chunk
      }
    }, createWriteStream(target.path))
  } finally {
    clearTimeout(watchdog)
  }
  if (remote.size !== undefined && received !== remote.size) throw new Error(`got ${received} of ${remote.size} bytes`)
  // The etag of a large file is its SHA-256.
  if (/^[0-9a-f]{64}$/.test(remote.etag) && hash.digest('hex') !== remote.etag) {
    throw new Error('the bytes do not have the SHA-256 that the hub gave')
  }
}

function fileUrl({ repo, revision, path }: HubFile, { endpoint }: HubSettings): URL {
  return new URL(`${endpoint}/${repo}/resolve/${revision}/${path.split('/').map(encodeURIComponent).join('/')}`)
}

function requestHeaders({ token }: HubSettings): Record<string, string> {
  return { 'accept-encoding': 'identity', ...(token && { authorization: `Bearer ${token}` }) }
}

function statusError({ status }: Response): Error {
  if (status === 404) return new NotOnHub('HTTP 404: no such repository, revision or file')
  if (status !== 401 && status !== 403) return new Error(`HTTP ${status}`)
  return new Error(`HTTP ${status}: the repository is private, gated or absent. Check its name, or set HF_TOKEN`)
}
