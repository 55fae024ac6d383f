// onnxruntime-web, set up so that every session of the page tells where it runs, whoever creates it.
import type * as Ort from 'onnxruntime-web'
import { expectDispatch, watchGpu } from './gpu.ts'

export interface RuntimeSetup {
  threads: number | undefined
  onGpu: boolean
  /** A run on WebGPU that dispatches nothing fails. */
  provesRuns: boolean
}

/** The operator of each node, by where it was put. A session that is all on one provider names no operator. */
export interface Placement {
  onGpu: string[]
  onCpu: string[]
  /** For each session, whether any node is on WebGPU. `undefined` when its log did not say. */
  usesGpu: (boolean | undefined)[]
}

export let ort: typeof Ort
let placement: Placement = { onGpu: [], onCpu: [], usesGpu: [] }
let heard: string[] | undefined

/** Of the sessions that were made for WebGPU since the last call. */
export function takePlacement(): Placement {
  const taken = placement
  placement = { onGpu: [], onCpu: [], usesGpu: [] }
  return taken
}

export async function startRuntime({ threads, onGpu, provesRuns }: RuntimeSetup): Promise<void> {
  if (onGpu) {
    watchGpu()
    overhearLog()
  }
  ort = await import('onnxruntime-web')
  if (threads) ort.env.wasm.numThreads = threads
  if (!onGpu) return

  const create = ort.InferenceSession.create.bind(ort.InferenceSession)
  ort.InferenceSession.create = (async (model: string, options: Ort.InferenceSession.SessionOptions = {}) => {
    const names = options.executionProviders?.map((one) => (typeof one === 'string' ? one : one.name))
    if (!names?.includes('webgpu')) return create(model, options)
    // A session loads even when WebGPU takes no node. Only its most detailed log says. A run has a log of its own.
    const log: string[] = (heard = [])
    const session = await create(model, { ...options, logSeverityLevel: 0 }).finally(() => (heard = undefined))
    readPlacement(log)
    const run = session.run.bind(session)
    session.run = (...args: unknown[]) => {
      if (provesRuns) expectDispatch()
      return Reflect.apply(run, undefined, args) as ReturnType<typeof run>
    }
    return session
  }) as typeof create
}

/** The runtime keeps the console's functions as it loads, so this comes first. */
function overhearLog(): void {
  for (const level of ['log', 'debug', 'info', 'warn', 'error'] as const) {
    const write = console[level].bind(console)
    console[level] = (...args: unknown[]) => {
      const line = args.join(' ')
      if (/\[[VI]:onnxruntime/.test(line)) heard?.push(line)
      else if (!line.includes('VerifyEachNodeIsAssignedToAnEp')) write(...args)
    }
  }
}

function readPlacement(log: string[]): void {
  let usesGpu: boolean | undefined
  let list: string[] | undefined
  for (const line of log) {
    const [, said = ''] = /VerifyEachNodeIsAssignedToAnEp\w*\]\s*(.*)/.exec(line) ?? []
    const provider = /placed on \[(\w+)\]/.exec(said)?.[1]
    if (provider) {
      const isCpu = provider === 'CPUExecutionProvider'
      list = isCpu ? placement.onCpu : placement.onGpu
      usesGpu ||= !isCpu
    } else {
      const op = /^(\w+) \(/.exec(said)?.[1]
      if (op) list?.push(op)
    }
  }
  placement.usesGpu.push(usesGpu)
}
