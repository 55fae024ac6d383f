import { execFile } from 'node:child_process'
import { readdir, readFile, readlink } from 'node:fs/promises'
import { createRequire } from 'node:module'
import { basename } from 'node:path'
import { promisify } from 'node:util'
import { cpuDevice } from '../cpu.ts'
import { type Device, gpuKind } from '../device.ts'
import { canaryModel } from './canary.ts'

const SOFTWARE_DRIVER = /libvulkan_lvp|swiftshader/
const HARDWARE_DRIVER = /libvulkan_(?!lvp)\w+|libGLX_nvidia|libEGL_nvidia|amdvlk/

/** The device under a provider that has just run a model. ONNX Runtime does not name it, so the system is asked. */
export async function findAdapter(provider: string): Promise<Device> {
  if (provider === 'cuda' || provider === 'tensorrt') return { kind: 'hardware', name: await nvidiaName() }
  if (process.platform === 'darwin') return { kind: 'hardware', name: cpuDevice().name }
  if (provider !== 'webgpu' && provider !== 'dml') return { kind: 'hardware', name: `${provider} accelerator` }
  return process.platform === 'win32' ? windowsAdapter() : vulkanAdapter()
}

// What this process has loaded and opened shows which Vulkan drivers it can be using.
async function vulkanAdapter(): Promise<Device> {
  const maps = await readFile('/proc/self/maps', 'utf8')
  const descriptors = await readdir('/proc/self/fd')
  const opened = await Promise.all(descriptors.map((fd) => readlink(`/proc/self/fd/${fd}`).catch(() => '')))
  const node = opened.find((path) => /^\/dev\/(nvidia\d+|dri\/renderD\d+|dxg)$/.test(path))
  const software = SOFTWARE_DRIVER.test(maps)

  if (node && HARDWARE_DRIVER.test(maps) && (!software || (await runsWithoutSoftwareDrivers()))) {
    return { kind: 'hardware', name: node.includes('nvidia') ? await nvidiaName() : await drmName(node) }
  }
  if (software) return { kind: 'software', name: maps.includes('libvulkan_lvp') ? 'llvmpipe' : 'SwiftShader' }
  throw new Error('no known Vulkan driver is loaded, so the device cannot be proven')
}

// WebGPU prefers a hardware adapter, but quietly takes a software one when the hardware's driver is too old for it.
async function runsWithoutSoftwareDrivers(): Promise<boolean> {
  const script = `require(process.argv[1]).InferenceSession.create(Buffer.from(process.argv[2], 'base64'), { executionProviders: ['webgpu'] })`
  const runtime = createRequire(import.meta.url).resolve('onnxruntime-node')
  const args = ['-e', script, runtime, Buffer.from(await canaryModel()).toString('base64')]
  return (await output(process.execPath, args, { VK_LOADER_DRIVERS_DISABLE: '*lvp*,*swiftshader*' })) !== undefined
}

// With cards of several kinds, naming one could let `requireDevice` pass on another.
async function nvidiaName(): Promise<string> {
  const names = new Set(await output('nvidia-smi', ['--query-gpu=name', '--format=csv,noheader']))
  return names.size === 1 ? [...names][0]! : 'NVIDIA GPU'
}

async function drmName(node: string): Promise<string> {
  const uevent = await readFile(`/sys/class/drm/${basename(node)}/device/uevent`, 'utf8').catch(() => '')
  return Array.from(uevent.matchAll(/^(?:DRIVER|PCI_ID)=(.+)$/gm), ([, value]) => value).join(' ') || node
}

async function windowsAdapter(): Promise<Device> {
  const names = await output('powershell', ['-NoProfile', '-Command', '(Get-CimInstance Win32_VideoController).Name'])
  const cards = new Set(names?.filter((name) => !name.startsWith('Microsoft') && gpuKind(name) === 'hardware'))
  if (cards.size === 0) return { kind: 'software', name: 'Microsoft Basic Render Driver' }
  return { kind: 'hardware', name: cards.size === 1 ? [...cards][0]! : 'one of several GPUs' }
}

/** A program's lines, or `undefined` when it is absent or fails. */
async function output(
  program: string,
  args: string[],
  env: Record<string, string> = {},
): Promise<string[] | undefined> {
  try {
    const { stdout } = await promisify(execFile)(program, args, { env: { ...process.env, ...env }, timeout: 60_000 })
    return stdout
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean)
  } catch {
    return undefined
  }
}
