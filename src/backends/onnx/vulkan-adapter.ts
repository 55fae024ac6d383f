import { createRequire } from 'node:module'
import { basename } from 'node:path'
import { amongCards, type Device, gpuKind } from '../device.ts'
import { canaryModel } from './canary.ts'
import type { Machine } from './machine.ts'
import { nvidiaCards } from './nvidia.ts'

const SOFTWARE_DRIVER = /libvulkan_lvp|swiftshader/
const HARDWARE_DRIVER = /libvulkan_(?!lvp)\w+|libGLX_nvidia|libEGL_nvidia|amdvlk/
const ONE_DRIVER = "VK_ICD_FILENAMES, set to the file of the GPU's own driver"
const OLD_LOADER = `a Vulkan loader before 1.3.234 cannot leave out the software driver, so the GPU is not proven. Hide that driver with ${ONE_DRIVER}`

const CANARY = `require(process.argv[1]).InferenceSession
  .create(Buffer.from(process.argv[2], 'base64'), { executionProviders: ['webgpu'] })
  .then(() => console.log(require('fs').readFileSync('/proc/self/maps', 'utf8').match(/\\S+\\.so\\S*/g).join(' ')))`

/** What this process has loaded and opened shows which Vulkan drivers and cards WebGPU can be using. */
export async function vulkanAdapter(machine: Machine): Promise<Device> {
  const libraries = (await machine.libraries()).join('\n')
  const nodes = (await machine.openFiles()).filter((path) => /^\/dev\/(nvidia\d+|dri\/renderD\d+|dxg)$/.test(path))
  const name = libraries.includes('libvulkan_lvp') ? 'llvmpipe' : 'SwiftShader'
  const software: Device | undefined = SOFTWARE_DRIVER.test(libraries) ? { kind: 'software', name } : undefined

  if (nodes.length === 0 || !HARDWARE_DRIVER.test(libraries)) {
    if (software) return software
    throw new Error('no known Vulkan driver is loaded, so the device cannot be proven')
  }
  if (software) {
    // WebGPU prefers a hardware adapter, but quietly takes a software one when the hardware's driver is too old for it.
    const loaded = await loadedWithoutSoftware(machine)
    if (loaded === undefined) return software
    if (SOFTWARE_DRIVER.test(loaded)) return { ...software, note: OLD_LOADER }
  }
  const cards = (await Promise.all([...new Set(nodes)].map((node) => cardsBehind(node, machine)))).flat()
  return { kind: gpuKind(cards.join()), ...amongCards(cards, ONE_DRIVER) }
}

/** The libraries of a process that starts WebGPU with the software drivers turned off, if it can. */
export async function loadedWithoutSoftware(machine: Machine): Promise<string | undefined> {
  const runtime = createRequire(import.meta.url).resolve('onnxruntime-node')
  const args = ['-e', CANARY, runtime, Buffer.from(await canaryModel()).toString('base64')]
  return (await machine.output(process.execPath, args, { VK_LOADER_DRIVERS_DISABLE: '*lvp*,*swiftshader*' }))?.join()
}

async function cardsBehind(node: string, machine: Machine): Promise<string[]> {
  // WSL offers Windows' own rasteriser through it too.
  if (node === '/dev/dxg') return ['WSL adapter (virtual)']
  const uevent = await machine.read(`/sys/class/drm/${basename(node)}/device/uevent`)
  const name = Array.from(uevent.matchAll(/^(?:DRIVER|PCI_ID)=(.+)$/gm), ([, value]) => value).join(' ') || node
  if (!name.includes('nvidia')) return [name]
  const cards = await nvidiaCards(machine)
  return cards.length > 0 ? cards.map((card) => card.name) : ['NVIDIA GPU']
}
