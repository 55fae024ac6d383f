import { GateInputError, isGateInputError, messageOf } from '../base/errors.ts'
import { cpuDevice } from './cpu.ts'
import type { Device, DeviceRequest } from './device.ts'
import { findLlamaGpu } from './llama-cpp/index.ts'
import { canaryModel } from './onnx/canary.ts'
import { loadOnDevice } from './onnx/placement.ts'

/** Proves, through whichever runtime is installed, that there is a device of the kind that was asked for. */
export async function findGpu(request: DeviceRequest): Promise<Device> {
  if (request.kind === 'cpu') return cpuDevice()
  const errors: unknown[] = []
  for (const find of [findLlamaGpu, findOnnxGpu]) {
    try {
      return await find(request)
    } catch (error) {
      errors.push(error)
    }
  }
  // A runtime that is installed says more than one that is missing.
  throw (
    errors.find((error) => !isGateInputError(error)) ??
    new GateInputError(`the gpu fixture proves its device through a runtime. ${messageOf(errors[1])}`)
  )
}

async function findOnnxGpu(request: DeviceRequest): Promise<Device> {
  const { graph, device } = await loadOnDevice(await canaryModel(), request, {})
  await graph.release()
  return device
}
