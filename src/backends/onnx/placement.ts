import { mkdtemp, readdir, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { GateInputError, isGateInputError, messageOf } from '../../base/errors.ts'
import { elementCount, type Tensor } from '../../base/tensor.ts'
import { listNames, printable } from '../../base/text.ts'
import { readJson } from '../../formats/text-file.ts'
import { cpuDevice } from '../cpu.ts'
import { type Device, type DeviceRequest, explainDevice, noGpuError, withNote } from '../device.ts'
import { findAdapter } from './adapter.ts'
import { type Graph, loadGraph, type Port } from './graph.ts'
import { type Machine, thisMachine } from './machine.ts'
import { nvidiaCards } from './nvidia.ts'
import type { OnnxOptions } from './options.ts'
import { HEAVY_OPERATOR, providerName, UNDER_WEBGPU } from './providers.ts'

type PlacementOptions = Omit<OnnxOptions, 'model'>

/** A file's path, a model's bytes, or a loader of sessions that another library makes. */
type Loadable = string | Uint8Array | ((sessionOptions: Record<string, unknown>) => Promise<Graph>)

const load = (model: Loadable, sessionOptions: Record<string, unknown>): Promise<Graph> =>
  typeof model === 'function' ? model(sessionOptions) : loadGraph(model, sessionOptions)

const UNSEEN_BRANCHES =
  'only the branches of the graph that one run took are proven to run there. exampleFeeds chooses that run'

/** Loads a model where it is asked for, and measures where it runs. */
export async function loadOnDevice(
  model: Loadable,
  request: DeviceRequest,
  options: PlacementOptions,
  machine: Machine = thisMachine(),
): Promise<{ graph: Graph; device: Device }> {
  const { executionProvider, threads } = options
  const sessionOptions: Record<string, unknown> = {
    ...(threads && { intraOpNumThreads: threads }),
    ...options.sessionOptions,
  }
  if (threads && sessionOptions.intraOpNumThreads !== threads)
    throw new GateInputError(
      'onnx: threads and sessionOptions.intraOpNumThreads are one setting, and differ. Give one.',
    )
  if (request.kind === 'cpu') {
    return { graph: await load(model, { ...sessionOptions, executionProviders: ['cpu'] }), device: cpuDevice() }
  }
  if (sessionOptions.enableProfiling) {
    throw new GateInputError(
      'onnx: sessionOptions.enableProfiling cannot be given on a GPU, where the profile proves the device',
    )
  }

  const failures: string[] = []
  for (const provider of executionProvider ? [executionProvider] : providersFor(request, machine.platform)) {
    const name = providerName(provider)
    let graph: Graph | undefined
    try {
      const proven = await loadProven(model, { ...sessionOptions, executionProviders: [provider] }, options)
      graph = proven.graph
      const api = name === 'webgpu' && request.api === UNDER_WEBGPU[machine.platform] ? request.api : name
      const device = withNote({ ...(await findAdapter(provider, machine)), api }, proven.branches && UNSEEN_BRANCHES)
      if (device.kind === request.kind) return { graph, device: await notingFall(device, failures, machine) }
      failures.push(`${name} runs on ${explainDevice(device)}`)
    } catch (error) {
      if (isGateInputError(error)) throw error
      failures.push(`${name}: ${causeOf(error, name, machine.platform)}`)
    }
    await graph?.release()
  }
  throw noGpuError(request, `ONNX Runtime does not run this model on one (${failures.join('; ')})`)
}

/** Loads a graph that was made from a model, on the device where `loadOnDevice` found that model to run. */
export function loadAsOn(path: string, device: Device | null, options: PlacementOptions): Promise<Graph> {
  const { executionProvider, threads } = options
  // These would write over the user's files.
  const { optimizedModelFilePath: _, enableProfiling: __, ...sessionOptions } = options.sessionOptions ?? {}
  const onGpu = device && device.kind !== 'cpu'
  const executionProviders = onGpu ? [executionProvider ?? providersFor(device, process.platform)[0]] : ['cpu']
  return loadGraph(path, { ...(threads && { intraOpNumThreads: threads }), ...sessionOptions, executionProviders })
}

function providersFor({ kind, api }: DeviceRequest, platform: string): string[] {
  if (api === undefined) {
    if (kind === 'software') return ['webgpu']
    return { linux: ['cuda', 'webgpu'], win32: ['dml', 'webgpu'] }[platform] ?? ['webgpu']
  }
  return [api === UNDER_WEBGPU[platform] ? 'webgpu' : api]
}

/** The second provider runs on a card of the same name, so nothing else would show that the first one failed. */
async function notingFall(device: Device, [failure]: string[], machine: Machine): Promise<Device> {
  if (failure === undefined) return device
  if (failure.startsWith('cuda') && (await nvidiaCards(machine)).length === 0) return device
  return withNote(device, `it fell back to ${device.api}. Set GPU_API to require one API (${failure})`)
}

function causeOf(error: unknown, provider: string, platform: string): string {
  // The runtime's messages start with its own source location.
  const message = messageOf(error).replace(/^.* was false\. /s, '')
  const cause = printable(message.trim(), 260)
  if (provider !== 'cuda' && provider !== 'tensorrt') return cause
  if (platform !== 'linux') return `${cause}. onnxruntime-node has this provider only on Linux x64`
  if (!/Failed to load/i.test(message)) return cause
  const libraries = provider === 'cuda' ? 'CUDA 12 and cuDNN 9' : 'CUDA 12, cuDNN 9 and TensorRT'
  return `${cause}. Download the provider with "node node_modules/onnxruntime-node/script/install", and put ${libraries} on LD_LIBRARY_PATH`
}

// A session does not say which provider took each node, and one that takes none still loads. A profile of one run says.
async function loadProven(
  model: Loadable,
  sessionOptions: Record<string, unknown>,
  { exampleFeeds, allowOnCpu = [] }: PlacementOptions,
): Promise<{ graph: Graph; branches: boolean }> {
  const folder = await mkdtemp(join(tmpdir(), 'model-gates-profile-'))
  let graph: Graph | undefined
  try {
    graph = await load(model, { ...sessionOptions, enableProfiling: true, profileFilePrefix: join(folder, 'run') })
    await graph.run(exampleFeeds ?? madeUpFeeds(graph.inputs)).catch((error: unknown) => {
      const reason = printable(messageOf(error), 300)
      throw new GateInputError(
        `onnx: the run that proves the device failed. Give exampleFeeds that suit the model: ${reason}`,
      )
    })
    graph.endProfiling()

    const profiles = await Promise.all((await readdir(folder)).map((name) => readJson(join(folder, name))))
    const events = profiles.flat() as ProfileEvent[]
    const nodes = events.flatMap(({ args }) => (args?.provider && !args.op_name.startsWith('Memcpy') ? [args] : []))
    const onCpu = nodes.filter(({ provider }) => provider === 'CPUExecutionProvider').map(({ op_name }) => op_name)
    if (onCpu.length === nodes.length) throw new Error('every node fell back to the CPU')
    const heavy = [...new Set(onCpu)].filter((name) => HEAVY_OPERATOR.test(name) && !allowOnCpu.includes(name))
    if (heavy.length > 0)
      throw new Error(`${listNames(heavy)} fell back to the CPU; if that is meant, list it in allowOnCpu`)
    return { graph, branches: nodes.some(({ op_name }) => op_name === 'If') }
  } catch (error) {
    await graph?.release()
    throw error
  } finally {
    await rm(folder, { recursive: true, force: true })
  }
}

interface ProfileEvent {
  args?: { provider?: string; op_name: string }
}

function madeUpFeeds(inputs: Port[]): Record<string, Tensor> {
  return Object.fromEntries(
    inputs.map(({ name, shape }) => {
      const dims = shape.map((size, axis) =>
        typeof size === 'number' ? size : axis === 0 ? 1 : shape.length === 4 ? 224 : 8,
      )
      // An attention mask must be 1, and every table has a row 0.
      const data = Array.from({ length: elementCount(dims) }, () => Number(/mask/.test(name)))
      return [name, { data, dims }]
    }),
  )
}
