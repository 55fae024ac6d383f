import { basename } from 'node:path'
import type { Backend } from '../backend.ts'
import { withOtherFile } from '../other-file.ts'
import { identityOf } from './launch.ts'
import { argsOf, asksForGpu, checkLlamaServerOptions, flagOf, type LlamaServerOptions } from './options.ts'

/** A GGUF model on a `llama-server` that the gate starts, on a free loopback port, and stops. */
export function llamaServer(options: LlamaServerOptions): Backend {
  checkLlamaServerOptions(options)
  const args = argsOf(options)
  const settings = { ...options, args }
  const { model, device = asksForGpu(options) ? 'gpu' : undefined } = options
  const flags = args.map((arg) => basename(arg)).join(' ')
  const { name = `${basename(model)} on llama-server ${flags}`.trimEnd() } = options
  const backend: Backend = {
    name,
    ...(device && { device }),
    async open(context) {
      const { openLlamaServer } = await import('./abilities.ts')
      return openLlamaServer(settings, context)
    },
    identity: () => identityOf(settings),
    variations() {
      const at = args.findLastIndex((arg) => ['-ub', '--ubatch-size'].includes(flagOf(arg)))
      const size = at >= 0 && Number(args[at + 1]) <= 16 ? 512 : 16
      const label = `batch size ${size}`
      return { [label]: llamaServer({ ...settings, args: [...args, '-ub', size], name: `${name}, ${label}` }) }
    },
  }
  return withOtherFile(backend, (path) => llamaServer({ ...settings, model: path, name: undefined }))
}
