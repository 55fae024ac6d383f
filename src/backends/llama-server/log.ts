// What a server's log says of how it loaded the model.
import { given } from '../../base/options.ts'
import { printable } from '../../base/text.ts'
import type { SpecialTokens } from '../backend.ts'
import { cpuDevice } from '../cpu.ts'
import { amongCards, type Device, type DeviceRequest, gpuKind, noGpuError, withNote } from '../device.ts'

/** By the name of llama.cpp's devices, less their number. BLAS and RPC devices prove no GPU. */
const APIS: Record<string, string> = {
  CUDA: 'cuda',
  Vulkan: 'vulkan',
  Metal: 'metal',
  MTL: 'metal',
  ROCm: 'rocm',
  SYCL: 'sycl',
  MUSA: 'musa',
}
const GPU = `(${Object.keys(APIS).join('|')})\\d*`
/** `CUDA_Host` is the CPU's memory, and `MTL0_Mapped` the GPU's. */
const GPU_BUFFER = new RegExp(`: +(${GPU})(?:_Mapped|_Private|_Split)? +(model|KV|compute) buffer size`, 'g')
const CARD = new RegExp(`: using device (${GPU}) \\((.*?)\\)(?: \\([^()]*\\))? - \\d+ MiB free`, 'g')
const LAYERS = /: offloaded (\d+)\/(\d+) layers to GPU/

/** The part of a log about the last load of a file. Trials of what fits come before it, and a draft model's after it. */
function loadOf(log: string, path: string): string {
  const loads = log.split(': loaded meta data with ').slice(1)
  return loads.findLast((load) => load.split('\n', 1)[0]!.includes(` from ${path} `)) ?? ''
}

/** Throws unless the server's buffers are where the request wants them. */
export function deviceIn(log: string, request: DeviceRequest, path: string): Device {
  const cards = new Map(Array.from(log.matchAll(CARD), ([, id, , name]) => [id!, name!]))
  if (request.kind === 'cpu') {
    const [[, id] = []] = log.matchAll(GPU_BUFFER)
    if (id) throw new Error(`llama-server was asked to stay on the CPU, and its log shows a buffer on ${id}`)
    return cpuDevice()
  }

  const load = loadOf(log, path)
  const used = [...load.matchAll(GPU_BUFFER)].filter(([, id, , use]) => use === 'model' && cards.has(id!))
  const [, offloaded = '0', layers] = LAYERS.exec(load) ?? []
  if (used.length === 0 || offloaded === '0') {
    const [card] = cards.values()
    throw noGpuError(
      request,
      card ? `llama-server put none of the model on ${printable(card)}` : "llama-server's log shows no GPU in use",
    )
  }
  const names = used.map(([, id]) => cards.get(id!)!)
  const device = { kind: gpuKind(names.join()), api: APIS[used[0]![2]!]!, ...amongCards(names, '--device in args') }
  return withNote(device, offloaded !== layers && `only ${offloaded} of ${layers} layers ran on it`)
}

/** What one request may hold. Several slots may each have only a share of `--ctx-size`. */
export const contextIn = (log: string): number => Number(/new slot, n_ctx = (\d+)/.exec(log)?.[1] ?? Infinity)

/** As llama.cpp settled them, from the file, `--override-kv`, and the spellings that it takes for an end. */
export function tokensIn(log: string, path: string): SpecialTokens {
  const load = loadOf(log, path)
  const idsOf = (name: string): number[] =>
    Array.from(load.matchAll(new RegExp(`: ${name} token += (\\d+) '`, 'g')), ([, id]) => Number(id))
  const [[bos], [eos], ends] = [idsOf('BOS'), idsOf('EOS'), [...new Set(idsOf('EOG'))].sort((a, b) => a - b)]
  // The log lists the file's keys, and those that a flag overrides.
  const stated = ['eot', 'eom'].filter((name) => load.includes(`tokenizer.ggml.${name}_token_id`))
  const own = [eos, ...stated.flatMap((name) => idsOf(name.toUpperCase()))]
  return given({ bos, eos, ...(ends.length > 0 && { ends, addedEnds: ends.filter((id) => !own.includes(id)) }) })
}
