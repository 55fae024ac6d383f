import { type Device, gpuKind } from '../device.ts'
import type { Machine } from './machine.ts'
import { cudaDevice } from './nvidia.ts'
import { type Provider, providerName } from './providers.ts'
import { vulkanAdapter } from './vulkan-adapter.ts'
import { windowsAdapter } from './windows-adapter.ts'

const CORE_ML_NOTE =
  "Core ML may do the work on the CPU, and ONNX Runtime cannot tell. python.coreml() reads Core ML's plan, and proves its device. GPU_DEVICE=software runs this provider unproven"

/**
 * The device under a provider that has just run a model. ONNX Runtime does not name it, so the system is asked.
 * What cannot be proven to be hardware counts as software.
 */
export async function findAdapter(provider: Provider, machine: Machine): Promise<Device> {
  const name = providerName(provider)
  const options: Record<string, unknown> = typeof provider === 'string' ? {} : provider
  if (name === 'cuda' || name === 'tensorrt') return cudaDevice(Number(options.deviceId ?? 0), machine)
  if (name === 'coreml') return { kind: 'software', name: 'Core ML', note: CORE_ML_NOTE }
  if (name === 'qnn') return qnnDevice(options)
  if (machine.platform === 'darwin') return { kind: gpuKind(machine.processor), name: machine.processor }
  return machine.platform === 'win32' ? windowsAdapter(machine) : vulkanAdapter(machine)
}

/** Beside the NPU and the GPU, QNN has backends that run on the CPU or only write a trace. */
function qnnDevice({ backendType = 'htp', backendPath = backendType }: Record<string, unknown>): Device {
  const accelerated = /(htp|gpu)(\.dll|\.so)?$/i.test(String(backendPath))
  return accelerated
    ? { kind: 'hardware', name: 'qnn accelerator' }
    : { kind: 'software', name: 'qnn without an accelerator' }
}
