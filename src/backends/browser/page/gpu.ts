// What the page really does with WebGPU, whatever the runtime says.
import { messageOf } from '../../../base/errors.ts'
import { type AdapterFacts, adapterFacts } from '../../webgpu-adapter.ts'

const seen = { runs: 0, dispatches: 0, errors: [] as string[] }
let offered: AdapterFacts | undefined
let inUse: AdapterFacts | undefined
let lost: string | undefined

export async function findAdapter(): Promise<AdapterFacts | undefined> {
  const adapter = await navigator.gpu?.requestAdapter()
  return (offered = adapter ? adapterFacts(adapter) : undefined)
}

/** The one from which the runtime took its device. */
export const adapterInUse = (): AdapterFacts | undefined => inUse

/** A session that was made for WebGPU is about to run, and must use it. */
export function expectDispatch(): void {
  seen.runs++
}

/** Call it before the runtime loads. */
export function watchGpu(): void {
  for (const name of ['dispatchWorkgroups', 'dispatchWorkgroupsIndirect'] as const) {
    const dispatch = Reflect.get(GPUComputePassEncoder.prototype, name) as (...args: unknown[]) => undefined
    GPUComputePassEncoder.prototype[name] = function (...args: unknown[]) {
      seen.dispatches++
      return dispatch.apply(this, args)
    }
  }
  const requestDevice = Reflect.get(GPUAdapter.prototype, 'requestDevice')
  GPUAdapter.prototype.requestDevice = async function (descriptor) {
    inUse = adapterFacts(this)
    const device = await requestDevice.call(this, descriptor)
    device.addEventListener('uncapturederror', ({ error }) => seen.errors.push(error.message))
    void device.lost.then(({ reason, message }) => {
      if (reason !== 'destroyed') lost = message
    })
    return device
  }
}

/** WebGPU throws nothing when a shader is refused or a device is lost. The outputs are then what the buffers held. */
export async function provingGpu<T>(call: () => Promise<T>): Promise<T> {
  Object.assign(seen, { runs: 0, dispatches: 0, errors: [] })
  try {
    const value = await call()
    if (lost !== undefined) throw new Error(`the WebGPU device was lost: ${lost}`)
    if (seen.errors.length > 0) throw new Error(`WebGPU refused a part of the run: ${seen.errors[0]}`)
    if (seen.runs > 0 && seen.dispatches === 0)
      throw new Error('WebGPU was asked for, but this run dispatched no work to it')
    return value
  } catch (error) {
    const said = [messageOf(error), ...seen.errors].join('\n')
    const adapter = inUse ?? offered
    if (adapter?.hasF16 !== false || !/\bfp?16\b/.test(said)) throw error
    throw new Error(
      `the model computes in float16, and the WebGPU adapter ${adapter.name} lacks shader-f16. Gate it on a GPU that has that, or on WASM: ${messageOf(error)}`,
    )
  }
}
