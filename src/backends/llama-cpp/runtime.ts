import { availableParallelism } from 'node:os'
import type { GgmlType, Llama, LlamaModel } from 'node-llama-cpp'
import { GateInputError, isGateInputError, messageOf } from '../../base/errors.ts'
import { printable } from '../../base/text.ts'
import { showPath } from '../../formats/files.ts'
import { readGguf } from '../../formats/gguf/read.ts'
import { loadPeer } from '../../formats/peer.ts'
import type { OpenContext } from '../backend.ts'
import { cpuDevice } from '../cpu.ts'
import { type Device, type DeviceRequest, gpuKind, noGpuError, proveDevice } from '../device.ts'
import { resolveModelFile } from '../model-file.ts'
import { kvTypes, LLAMA_APIS, type LlamaSettings } from './options.ts'

type Build = false | 'auto' | (typeof LLAMA_APIS)[number]

export const importLlamaCpp = (): Promise<typeof import('node-llama-cpp')> =>
  loadPeer('node-llama-cpp', 'llamaCpp()', () => import('node-llama-cpp'))

// Loading a build starts a process to try it first, so each is loaded once and kept.
const builds = new Map<Build, Promise<Llama>>()

// What llama.cpp throws says only that it failed. The cause goes to its log.
let firstLoggedError: string | undefined

async function loadBuild(gpu: Build): Promise<Llama> {
  const { getLlama, LlamaLogLevel } = await importLlamaCpp()
  if (!builds.has(gpu)) {
    // That process inherits these flags, and Node refuses to run a file under `--input-type`.
    const at = process.execArgv.findIndex((flag) => flag.startsWith('--input-type'))
    if (at >= 0) process.execArgv.splice(at, process.execArgv[at]!.includes('=') ? 1 : 2)
    const logger = (_level: unknown, message: string): void => void (firstLoggedError ??= message.trim() || undefined)
    const quiet = { logLevel: LlamaLogLevel.error, logger, progressLogs: false }
    builds.set(gpu, getLlama({ gpu, build: 'never', maxThreads: 0, ...quiet }))
  }
  return builds.get(gpu)!
}

/** Runs a call into llama.cpp. When it fails, `explain` gets the cause in one line. */
export async function withCause<T>(call: () => Promise<T>, explain: (cause: string) => Error): Promise<T> {
  firstLoggedError = undefined
  try {
    return await call()
  } catch (error) {
    if (isGateInputError(error)) throw error
    // The log arrives from another thread.
    await new Promise((resolve) => setTimeout(resolve, 20))
    throw explain(printable(firstLoggedError ?? messageOf(error), 300))
  }
}

async function openRuntime(request: DeviceRequest): Promise<{ llama: Llama; device: Device }> {
  if (request.kind === 'cpu') {
    const explain = (cause: string): Error =>
      new GateInputError(
        `node-llama-cpp has no binary that runs here (${cause}). Install it with its optional packages.`,
      )
    return { llama: await withCause(() => loadBuild(false), explain), device: cpuDevice() }
  }
  const api = LLAMA_APIS.find((one) => one === request.api)
  if (request.api !== undefined && !api) throw noGpuError(request, `llama.cpp has only ${LLAMA_APIS.join(', ')}`)
  // On lavapipe, the cooperative-matrix shaders give wrong logits for a batch of more than 64 tokens.
  if (request.kind === 'software') process.env.GGML_VK_DISABLE_COOPMAT ??= '1'
  const llama = await withCause(
    () => loadBuild(api ?? 'auto'),
    (cause) => noGpuError(request, `no such build of llama.cpp loads here (${cause})`),
  )
  // The Vulkan build loads with no device too, and then runs everything on the CPU.
  const names = await llama.getGpuDeviceNames()
  if (llama.gpu === false || names.length === 0) throw noGpuError(request, 'llama.cpp found no GPU')
  const name = [...new Set(names)].join(', ')
  const device = { kind: gpuKind(name), api: llama.gpu, name }
  proveDevice('llama.cpp', request, device)
  return { llama, device }
}

/** The device that llama.cpp would use for this request. Throws when it has none of that kind. */
export async function findLlamaGpu(request: DeviceRequest): Promise<Device> {
  return (await openRuntime(request)).device
}

export interface Loaded {
  model: LlamaModel
  device: Device
  threads: number
}

export async function loadModel(settings: LlamaSettings, { device: request, signal }: OpenContext): Promise<Loaded> {
  // Reading the headers first names the damage in a file, and fetches every part of a split one.
  const beside = (name: string): Promise<string> =>
    resolveModelFile(
      settings.model.replace(/[^/\\]*$/, () => name),
      signal,
    )
  const { files, metadata } = await readGguf(await resolveModelFile(settings.model, signal), beside)
  const cannotLoad = (cause: string): Error =>
    new GateInputError(`llama.cpp cannot load ${showPath(settings.model)}: ${cause}`)
  if (!metadata.has('general.architecture')) throw cannotLoad('it names no architecture, so it is not a model')

  const { llama, device } = await openRuntime(request)
  const kv = kvTypes(settings)
  const model = await withCause(
    () =>
      llama.loadModel({
        modelPath: files[0]!.path,
        gpuLayers: device.kind === 'cpu' ? 0 : (settings.gpuLayers ?? 'max'),
        // Set on the model, since that is the only way in which they reach a decision context.
        defaultContextFlashAttention: settings.flashAttention ?? 'auto',
        experimentalDefaultContextKvCacheKeyType: kv.key.toUpperCase() as keyof typeof GgmlType,
        experimentalDefaultContextKvCacheValueType: kv.value.toUpperCase() as keyof typeof GgmlType,
        loadSignal: signal,
      }),
    (cause) => (signal.aborted ? (signal.reason as Error) : cannotLoad(cause)),
  )
  if (device.kind !== 'cpu' && (model.gpuLayers === 0 || model.memoryUsage.vram === 0)) {
    await model.dispose()
    throw noGpuError(request, `llama.cpp put none of the model on ${printable(device.name)}`)
  }
  return { model, device, threads: settings.threads ?? Math.min(availableParallelism(), llama.cpuMathCores) }
}
