import { createHash, type Hash } from 'node:crypto'
import { open } from 'node:fs/promises'
import type { HubFile } from './name.ts'
import { BrokenTransfer, HubRefusal, retrying, type Watcher } from './retry.ts'
import type { HubSettings } from './settings.ts'

export interface RemoteFile {
  commit: string
  etag: string
  size: number | undefined
}

// Only HEAD and GET are used, since a read-only mirror refuses the POST that `@huggingface/hub` sends.

export async function describeRemote(file: HubFile, settings: HubSettings, watcher: Watcher): Promise<RemoteFile> {
  const attempt = (): Promise<Response> =>
    untilSilent(settings.metadataTimeoutMs, 'HF_HUB_ETAG_TIMEOUT', watcher.signal, (signal) =>
      head(file, settings, signal),
    )
  const { headers, ok } = await retrying(attempt, watcher)
  const commit = headers.get('x-repo-commit') ?? ''
  const etag = (headers.get('x-linked-etag') ?? headers.get('etag') ?? '').replace(/^W\/|"/g, '')
  // Both become file names.
  if (!/^[\w-]+$/.test(commit) || !/^[\w-]+$/.test(etag)) {
    const { host } = new URL(settings.endpoint)
    throw new Error(`${host} sent no usable x-repo-commit and etag headers. Is HF_ENDPOINT a Hugging Face hub?`)
  }
  const size = headers.get('x-linked-size') ?? (ok ? headers.get('content-length') : null)
  return { commit, etag, size: size === null ? undefined : Number(size) }
}

async function head(file: HubFile, settings: HubSettings, signal: AbortSignal): Promise<Response> {
  const request: RequestInit = { method: 'HEAD', redirect: 'manual', headers: requestHeaders(settings), signal }
  let url = fileUrl(file, settings)
  let response = await fetch(url, request)
  // A redirect within the hub is a renamed repository. One to another host is the file's storage, and holds the facts itself.
  for (let hops = 0; hops < 5 && response.headers.has('location'); hops++) {
    const next = new URL(response.headers.get('location')!, url)
    if (next.origin !== url.origin) break
    url = next
    response = await fetch(url, request)
  }
  if (response.status >= 400) throw new HubRefusal(response)
  return response
}

export async function fetchToFile(
  file: HubFile,
  remote: RemoteFile,
  settings: HubSettings,
  target: Watcher & { path: string; onBytes: (received: number) => void },
): Promise<void> {
  const url = fileUrl(file, settings)
  let hashes = hashesFor(remote)
  let received = 0
  const output = await open(target.path, 'a')

  async function fetchRest(signal: AbortSignal, timer: NodeJS.Timeout): Promise<void> {
    const headers = { ...requestHeaders(settings), ...(received > 0 && { range: `bytes=${received}-` }) }
    const response = await fetch(url, { headers, signal })
    if (!response.ok) {
      await response.body?.cancel()
      throw new HubRefusal(response)
    }
    // A server may ignore the range, and start again.
    if (response.status !== 206) {
      await output.truncate(0)
      hashes = hashesFor(remote)
      received = 0
    }
    for await (const chunk of response.body ?? []) {
      timer.refresh()
      await output.appendFile(chunk)
      for (const hash of hashes) hash.update(chunk)
      received += chunk.length
      target.onBytes(received)
    }
    if (received === (remote.size ?? received)) return
    throw new (received < remote.size! ? BrokenTransfer : Error)(`got ${received} of ${remote.size} bytes`)
  }

  const attempt = async (): Promise<void> => {
    // A connection can break after its last byte, and a range beyond that is refused.
    if (received > 0 && received === remote.size) return
    return untilSilent(settings.stallTimeoutMs, 'HF_HUB_DOWNLOAD_TIMEOUT', target.signal, fetchRest)
  }
  await retrying(attempt, target, () => received).finally(() => output.close())
  if (hashes.length > 0 && !hashes.some((hash) => hash.digest('hex') === remote.etag)) {
    throw new Error(`the bytes do not have the ${remote.etag.length === 64 ? 'SHA-256' : 'SHA-1'} that the hub gave`)
  }
}

/** A large file's etag is its SHA-256. A small one's is its id in git, or on some mirrors its plain SHA-1. */
function hashesFor({ etag, size }: RemoteFile): Hash[] {
  if (/^[0-9a-f]{64}$/.test(etag)) return [createHash('sha256')]
  if (!/^[0-9a-f]{40}$/.test(etag) || size === undefined) return []
  return [createHash('sha1').update(`blob ${size}\0`), createHash('sha1')]
}

/** Aborts `work` after `ms`, counted from when it last refreshed the timer. */
async function untilSilent<T>(
  ms: number,
  variable: string,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal, timer: NodeJS.Timeout) => Promise<T>,
): Promise<T> {
  const stall = new AbortController()
  const timer = setTimeout(() => stall.abort(new BrokenTransfer(`no data for ${ms / 1000} s (${variable})`)), ms)
  return work(signal ? AbortSignal.any([signal, stall.signal]) : stall.signal, timer).finally(() => clearTimeout(timer))
}

function fileUrl({ repo, revision, path }: HubFile, { endpoint }: HubSettings): URL {
  return new URL(`${endpoint}/${repo}/resolve/${[revision, ...path.split('/')].map(encodeURIComponent).join('/')}`)
}

function requestHeaders({ token }: HubSettings): Record<string, string> {
  return { 'accept-encoding': 'identity', ...(token && { authorization: `Bearer ${token}` }) }
}
