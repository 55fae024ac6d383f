import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'

/** Arguments for `context.skip`, which shows the reason. */
export const WITHOUT_LLAMA_SERVER: [boolean, string] = [
  spawnSync('llama-server', ['--version']).status !== 0,
  'needs llama-server on PATH',
]

export interface LlamaServer {
  baseUrl: string
  kill(): Promise<void>
}

export async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), 'close')
  return port
}

/** Starts llama-server on loopback, and resolves once it says that it serves the model. */
export async function startLlamaServer(model: string, ...flags: string[]): Promise<LlamaServer> {
  const port = await freePort()
  const args = [
    '--model',
    model,
    '--host',
    '127.0.0.1',
    '--port',
    String(port),
    '--offline',
    '--threads',
    '1',
    ...flags,
  ]
  const child = spawn('llama-server', args, { stdio: ['ignore', 'ignore', 'pipe'] })
  const exited = once(child, 'exit')
  let log = ''
  await new Promise<void>((resolve, reject) => {
    child.stderr.setEncoding('utf8').on('data', (text) => {
      log = (log + text).slice(-4000)
      if (log.includes('server is listening')) resolve()
    })
    exited.then(() => reject(new Error(`llama-server did not start:\n${log}`)), reject)
  })
  return {
    baseUrl: `http://127.0.0.1:${port}/v1`,
    async kill() {
      child.kill('SIGKILL')
      await exited
    },
  }
}
