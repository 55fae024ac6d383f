// The server behind a page. It has a list of files, and no folder.
import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createReadStream } from 'node:fs'
import { stat } from 'node:fs/promises'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { extname } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { messageOf } from '../../base/errors.ts'

/** A file by its path, or bytes in parts. */
export type SiteFile = string | Uint8Array[]

export interface Site {
  /** It ends in a slash. Its path is random, so that no other program on the machine can guess it. */
  url: string
  /** By their path under `url`. */
  files: Map<string, SiteFile>
  /** The body of the page's last POST. */
  posted: Uint8Array | undefined
  close(): Promise<void>
}

export const LOOPBACK = '127.0.0.1'

const TYPES: Record<string, string> = {
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.wasm': 'application/wasm',
}

const HEADERS = {
  'content-security-policy': "default-src 'self' blob: data: 'unsafe-inline' 'unsafe-eval'; form-action 'none'",
  // WebAssembly has threads only in a page that is isolated.
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
  'cache-control': 'no-store',
}

export async function openSite(): Promise<Site> {
  const root = `/${randomUUID()}/`

  async function respond(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname } = new URL(request.url!, site.url)
    if (!pathname.startsWith(root)) return void response.writeHead(404).end()
    if (request.method === 'POST') {
      site.posted = Buffer.concat(await request.toArray())
      return void response.writeHead(204, HEADERS).end()
    }
    const path = decodeURIComponent(pathname.slice(root.length))
    const served = site.files.get(path)
    if (!served) return void response.writeHead(404, HEADERS).end()

    const isFile = typeof served === 'string'
    response.writeHead(200, {
      ...HEADERS,
      'content-type': TYPES[extname(path)] ?? 'application/octet-stream',
      'content-length': isFile ? (await stat(served)).size : served.reduce((size, part) => size + part.length, 0),
    })
    // The page may stop reading, as when it only wants a file's size.
    await pipeline(isFile ? createReadStream(served, { highWaterMark: 2 ** 20 }) : served, response).catch(() => {})
  }

  const server = createServer((request, response) => {
    respond(request, response).catch((error: unknown) => {
      response.writeHead(500, HEADERS).end(messageOf(error))
    })
  })
  // A connection that the server closes as the page reuses it would lose a reply.
  server.keepAliveTimeout = 0
  await once(server.listen(0, LOOPBACK), 'listening')
  const site: Site = {
    url: `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${root}`,
    files: new Map(),
    posted: undefined,
    async close() {
      server.close().closeAllConnections()
    },
  }
  return site
}
