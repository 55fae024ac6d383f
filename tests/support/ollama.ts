import { spawn, spawnSync } from 'node:child_process'
import { hash } from 'node:crypto'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { freePort } from './llama-server.ts'

/** Arguments for `context.skip`. `--version` would call whichever server is running. */
export const WITHOUT_OLLAMA: [boolean, string] = [spawnSync('ollama', ['--help']).status !== 0, 'needs ollama on PATH']

/** Starts Ollama on loopback with an empty home and no cloud. Any request to another host ends in `outbound`. */
export async function startOllama() {
  const outbound: string[] = []
  const sink = createServer((socket) => socket.once('data', (data) => (outbound.push(String(data)), socket.destroy())))
  await once(sink.listen(0, '127.0.0.1'), 'listening')
  const proxy = `http://127.0.0.1:${(sink.address() as AddressInfo).port}`
  const home = mkdtempSync(join(tmpdir(), 'model-gates-ollama-'))
  const origin = `http://127.0.0.1:${await freePort()}`
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    OLLAMA_HOST: origin,
    OLLAMA_NO_CLOUD: '1',
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
  }
  const child = spawn('ollama', ['serve'], { env, stdio: ['ignore', 'ignore', 'pipe'] })
  const exited = once(child, 'exit')
  let log = ''
  await new Promise<void>((resolve, reject) => {
    child.stderr.setEncoding('utf8').on('data', (text) => {
      log = (log + text).slice(-8000)
      if (log.includes('Listening on')) resolve()
    })
    exited.then(() => reject(new Error(`ollama did not start:\n${log}`)), reject)
  })

  async function post(path: string, body: string | Uint8Array) {
    const response = await fetch(`${origin}/api/${path}`, { method: 'POST', body })
    if (!response.ok) throw new Error(`ollama answered /api/${path}: ${await response.text()}`)
  }
  return {
    baseUrl: `${origin}/v1`,
    outbound,
    /** As `ollama create` does with a Modelfile. */
    async create(model: string, gguf: string, template: string, parameters = {}) {
      const bytes = readFileSync(gguf)
      const digest = `sha256:${hash('sha256', bytes)}`
      await post(`blobs/${digest}`, bytes)
      const settings = { template, parameters: { num_thread: 1, num_ctx: 2048, ...parameters } }
      await post('create', JSON.stringify({ model, files: { 'model.gguf': digest }, stream: false, ...settings }))
    },
    async stop() {
      // It stops its runners on this signal.
      child.kill('SIGTERM')
      await exited
      sink.close()
      rmSync(home, { recursive: true, force: true })
    },
  }
}
