import type { Llama, LlamaModel } from 'node-llama-cpp'
import { GateInputError } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { cpuDevice } from '../cpu.ts'
import { amongCards, type Device, type DeviceRequest, gpuKind, noGpuError, proveDevice, withNote } from '../device.ts'
import { LLAMA_APIS, type LlamaSettings } from './options.ts'
import { type Build, loadBuild, withCause, withLog } from './runtime.ts'

/** llama.cpp sends the products of any batch of this many tokens to the GPU, even those of layers on the CPU. */
const OFFLOAD_FROM = 'GGML_OP_OFFLOAD_MIN_BATCH'
const NEVER = String(2 ** 31 - 1)

const CHOOSE_CARD = 'CUDA_VISIBLE_DEVICES or GGML_VK_VISIBLE_DEVICES'
const CUDA_ADVICE = 'CUDA needs the optional package @node-llama-cpp/*-cuda, and the CUDA libraries on the system'

/** A build of llama.cpp, and the cards that it lists. */
export interface Runtime {
  llama: Llama
  device: Device
  cards: string[]
}

/** node-llama-cpp has no other build for it, so the Metal one also serves the CPU. */
const onAppleSilicon = (): boolean => process.platform === 'darwin' && process.arch === 'arm64'

function loadHere(build: Build): Promise<Llama> {
  if (!onAppleSilicon() || (build !== false && build !== 'auto' && build !== 'metal')) return loadBuild(build)
  // It is read once, as the build loads, and a reference may open after that.
  process.env[OFFLOAD_FROM] ??= NEVER
  return loadBuild('metal')
}

export async function openRuntime(request: DeviceRequest): Promise<Runtime> {
  if (request.kind === 'cpu') {
    const explain = (cause: string): Error =>
      new GateInputError(
        `node-llama-cpp has no binary that runs here (${cause}). Install it with its optional packages.`,
      )
    return { llama: await withCause(() => loadHere(false), explain), device: cpuDevice(), cards: [] }
  }
  const api = LLAMA_APIS.find((one) => one === request.api)
  if (request.api !== undefined && !api) throw noGpuError(request, `llama.cpp has only ${LLAMA_APIS.join(', ')}`)
  // On lavapipe, the cooperative-matrix shaders give wrong logits for a batch of more than 64 tokens.
  if (request.kind === 'software') process.env.GGML_VK_DISABLE_COOPMAT ??= '1'
  const llama = await withCause(
    () => loadHere(api ?? 'auto'),
    (cause) =>
      noGpuError(
        request,
        `no such build of llama.cpp loads here (${cause})${api === 'cuda' ? `. ${CUDA_ADVICE}` : ''}`,
      ),
  )
  // The Vulkan build loads with no device too, and then runs everything on the CPU.
  const cards = [...new Set(await llama.getGpuDeviceNames())]
  if (llama.gpu === false || cards.length === 0) throw noGpuError(request, 'llama.cpp found no GPU')
  const device = { kind: gpuKind(cards.join()), api: llama.gpu, ...amongCards(cards, CHOOSE_CARD) }
  proveDevice('llama.cpp', request, device)
  return { llama, device, cards }
}

/** The device that llama.cpp would use for this request. Throws when it has none of that kind. */
export async function findLlamaGpu(request: DeviceRequest): Promise<Device> {
  return (await openRuntime(request)).device
}

/** Loads a model, and measures which of the listed cards took it. */
export async function placeModel(
  { llama, device, cards }: Runtime,
  request: DeviceRequest,
  load: () => Promise<LlamaModel>,
): Promise<{ model: LlamaModel; device: Device }> {
  if (device.kind === 'cpu') return { model: await load(), device }

  // It passes over integrated cards where there is another, and only its log says which are which.
  const [model, log] = cards.length > 1 ? await withLog(llama, load) : [await load(), '']
  if (model.gpuLayers === 0 || model.memoryUsage.vram === 0) {
    await model.dispose()
    throw noGpuError(request, `llama.cpp put none of the model on ${printable(device.name)}`)
  }
  const lines = log.split('\n').filter((line) => line.includes(': using device '))
  const logged = cards.filter((card) => lines.some((line) => line.includes(` (${card}) `)))
  const used = logged.length > 0 ? logged : cards
  const measured = { kind: gpuKind(used.join()), api: device.api!, ...amongCards(used, CHOOSE_CARD) }
  const fellFromCuda = request.api === undefined && device.api === 'vulkan' && /NVIDIA/i.test(used.join())
  const note = `llama.cpp's CUDA build did not load, so it ran on Vulkan. ${CUDA_ADVICE}. Set GPU_API to require one API`
  return { model, device: withNote(measured, fellFromCuda && note) }
}

/** What sharing the Metal build means for a model whose first context holds `vramBytes` on the GPU. */
export function offloadNote(device: Device, { gpuLayers }: LlamaSettings, vramBytes: number): string | false {
  if (device.kind === 'cpu') {
    const remedy = `Set ${OFFLOAD_FROM}=${NEVER} before the run starts`
    return vramBytes > 0 && `llama.cpp holds GPU memory for it, so large batches may not have run on the CPU. ${remedy}`
  }
  return (
    typeof gpuLayers === 'number' &&
    process.env[OFFLOAD_FROM] === NEVER &&
    `${OFFLOAD_FROM} kept any layer beyond gpuLayers on the CPU, where llama.cpp would send its large batches to the GPU`
  )
}
