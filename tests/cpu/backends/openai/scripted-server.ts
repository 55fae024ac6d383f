import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { json } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { openaiCompatible } from '../../../../src/core.ts'

/** It returns JSON, or writes the response itself. */
export type Handler = (body: any, response: ServerResponse, request: IncomingMessage) => unknown

/** A backend on a loopback server that has these routes, for the length of a test. `*` is any other. */
export async function scriptedServer(routes: Record<string, Handler>, options = {}, path = '/v1') {
  const server = createServer(async (request, response) => {
    const route = routes[request.url!] ?? routes['*']
    if (!route) return void response.writeHead(404).end('404 page not found')
    const reply = await route(request.method === 'POST' ? await json(request) : undefined, response, request)
    if (reply && reply !== response) response.end(JSON.stringify(reply))
  }).listen(0, '127.0.0.1')
  await once(server, 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  const baseUrl = `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`
  return openaiCompatible({ baseUrl, model: 'mine', ...options })
}
