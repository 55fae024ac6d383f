import { basename } from 'node:path'
import type { Abilities, OpenContext } from '../backend.ts'
import { openGguf } from '../gguf-file.ts'
import { openServer } from '../openai/abilities.ts'
import { commandOf, envOf } from './launch.ts'
import { deviceIn, tokensIn } from './log.ts'
import { argsOf, type LlamaServerOptions } from './options.ts'
import { startServer } from './process.ts'

/** The system picks the port. Only from this level on does the log say where the model went. */
const OURS = ['--host', '127.0.0.1', '--port', '0', '--verbosity', '4']
/** With no layers on a GPU, llama.cpp would still send large batches to one. */
const ON_CPU = ['--device', 'none', '--device-draft', 'none', '--no-mmproj-offload']

export async function openLlamaServer(options: LlamaServerOptions, context: OpenContext): Promise<Abilities> {
  const { device: request, signal } = context
  const { path } = (await openGguf(options.model, signal)).files[0]!
  const server = await startServer(
    {
      command: commandOf(options),
      args: ['--model', path, ...OURS, ...argsOf(options), ...(request.kind === 'cpu' ? ON_CPU : [])],
      // On lavapipe, the cooperative-matrix shaders give wrong logits for a batch of more than 64 tokens.
      env: { ...(request.kind === 'software' && { GGML_VK_DISABLE_COOPMAT: '1' }), ...envOf(options) },
      timeout: options.startTimeout ?? 10 * 60_000,
    },
    signal,
  )
  try {
    const device = deviceIn(server.log, request, path)
    const address = { baseUrl: `${server.origin}/v1`, model: basename(path) }
    const served = await openServer({ ...options, ...address }, context, server.ending)
    return {
      ...served,
      ...(served.chat && { specialTokens: { ...served.specialTokens, ...tokensIn(server.log, path) } }),
      device,
      async close() {
        await served.close!()
        await server.stop()
      },
    }
  } catch (error) {
    await server.stop()
    throw error
  }
}
