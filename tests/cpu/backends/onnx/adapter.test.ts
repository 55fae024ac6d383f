import { describe, expect, test } from 'vitest'
import { findAdapter } from '../../../../src/backends/onnx/adapter.ts'
import { H100, machineWith } from './machine.ts'

const T4 = '1, GPU-bbbb-2, Tesla T4'

describe('on a Mac', () => {
  const mac = (processor: string) => machineWith({ platform: 'darwin', processor })

  test('WebGPU is hardware, except in a virtual machine', async () => {
    expect(await findAdapter('webgpu', mac('Apple M4'))).toEqual({ kind: 'hardware', name: 'Apple M4' })
    expect((await findAdapter('webgpu', mac('Apple M1 (Virtual)'))).kind).toBe('software')
  })

  test.for(['coreml', { name: 'coreml', coreMlFlags: 1 }])('%j is never claimed as hardware', async (provider) => {
    expect(await findAdapter(provider, mac('Apple M4'))).toMatchObject({
      kind: 'software',
      note: expect.stringContaining('python.coreml()'),
    })
  })
})

test.for([
  [{}, 'hardware'],
  [{ backendPath: 'C:\\qnn\\QnnHtp.dll' }, 'hardware'],
  [{ backendType: 'cpu' }, 'software'],
  [{ backendPath: 'C:\\gpu\\QnnCpu.dll' }, 'software'],
] as const)('QNN with %j is %s', async ([options, kind]) => {
  expect((await findAdapter({ name: 'qnn', ...options }, machineWith({ platform: 'win32' }))).kind).toBe(kind)
})

test.for([
  [[H100], {}, 0, 'NVIDIA H100 PCIe'],
  [[H100, T4], {}, 0, 'NVIDIA GPU'],
  [[H100, T4], { CUDA_VISIBLE_DEVICES: '0' }, 0, 'NVIDIA GPU'],
  [[H100, T4], { CUDA_VISIBLE_DEVICES: 'GPU-bbbb' }, 0, 'Tesla T4'],
  [[H100, T4], { CUDA_DEVICE_ORDER: 'PCI_BUS_ID' }, 1, 'Tesla T4'],
  [[H100, T4], { CUDA_DEVICE_ORDER: 'PCI_BUS_ID', CUDA_VISIBLE_DEVICES: '1,0' }, 1, 'NVIDIA H100 PCIe'],
] as const)('CUDA among %j, with %j and deviceId %i, is on %s', async ([cards, env, deviceId, name]) => {
  const device = await findAdapter(
    { name: 'cuda', deviceId },
    machineWith({ env, programs: { 'nvidia-smi': [...cards] } }),
  )
  expect(device.name).toBe(name)
  expect(device.note?.includes('Choose one with') ?? false).toBe(name === 'NVIDIA GPU')
})

describe('WebGPU on Linux', () => {
  const NVIDIA = '/usr/lib/libGLX_nvidia.so.0'
  const LAVAPIPE = '/usr/lib/libvulkan_lvp.so'
  const files = {
    '/sys/class/drm/renderD128/device/uevent': 'DRIVER=nvidia\nPCI_ID=10DE:2331\n',
    '/sys/class/drm/renderD129/device/uevent': 'DRIVER=i915\nPCI_ID=8086:4680\n',
    '/sys/class/drm/renderD130/device/uevent': 'DRIVER=virtio-pci\nPCI_ID=1AF4:1050\n',
  }
  const adapter = (libraries: string[], open: string[], canary?: string[]) =>
    findAdapter(
      'webgpu',
      machineWith({
        libraries,
        open,
        files,
        programs: { 'nvidia-smi': [H100], ...(canary && { [process.execPath]: canary }) },
      }),
    )

  test('is hardware beside lavapipe only if it starts with lavapipe really left out', async () => {
    const beside = (canary?: string[]) => adapter([NVIDIA, LAVAPIPE], ['/dev/nvidia0'], canary)
    expect(await beside([NVIDIA])).toEqual({ kind: 'hardware', name: 'NVIDIA H100 PCIe' })
    expect(await beside()).toEqual({ kind: 'software', name: 'llvmpipe' })
    expect(await beside([NVIDIA, LAVAPIPE])).toMatchObject({
      kind: 'software',
      note: expect.stringContaining('1.3.234'),
    })
  })

  test('names a card only when no other is open', async () => {
    expect((await adapter([NVIDIA], ['/dev/nvidia0', '/dev/dri/renderD128'])).name).toBe('NVIDIA H100 PCIe')
    expect((await adapter([NVIDIA], ['/dev/nvidia0', '/dev/dri/renderD129'])).name).toBe('one of several GPUs')
  })

  test.for([
    ['intel', '/dev/dri/renderD129', 'hardware'],
    ['virtio', '/dev/dri/renderD130', 'software'],
    ['dzn', '/dev/dxg', 'software'],
  ])('the %s driver on %s is %s', async ([driver, node, kind]) => {
    expect((await adapter([`/usr/lib/libvulkan_${driver}.so`], [node])).kind).toBe(kind)
  })
})

describe('on Windows', () => {
  const STORE = 'C:\\Windows\\System32\\DriverStore\\FileRepository\\x'
  const RTX = `PCI\\VEN_10DE&DEV_2684|${STORE}\\nvldumdx.dll,${STORE}\\nvldumdx.dll|NVIDIA GeForce RTX 4090`
  const INTEL = `PCI\\VEN_8086&DEV_4680|<>,igd10iumd64,igd12umd64|Intel(R) UHD Graphics 770`
  const VMWARE = 'PCI\\VEN_15AD&DEV_0405|vm3dum64_loader.dll|VMware SVGA 3D'
  const UNHEARD_OF = 'PCI\\VEN_1234&DEV_1111|guest.dll|Cloud Display'
  const REMOTE = 'SWD\\REMOTEDISPLAYENUM\\RDPIDD||Microsoft Remote Display Adapter'

  test.for([
    [[RTX, INTEL, REMOTE], ['NVLDUMDX'], 'hardware', 'NVIDIA GeForce RTX 4090'],
    [[RTX, INTEL], ['igd12umd64'], 'hardware', 'Intel(R) UHD Graphics 770'],
    [[RTX, INTEL], ['nvldumdx', 'igd12umd64'], 'hardware', 'one of several GPUs'],
    [[RTX, REMOTE], ['d3d10warp'], 'software', 'Microsoft Basic Render Driver'],
    [[VMWARE], ['vm3dum64_loader'], 'software', 'VMware SVGA 3D'],
    [[UNHEARD_OF], ['guest'], 'software', 'Cloud Display'],
    [[RTX, VMWARE], ['nvldumdx', 'vm3dum64_loader'], 'software', 'one of several GPUs'],
  ] as const)('case %#: the loaded drivers tell the adapter', async ([adapters, loaded, kind, name]) => {
    const libraries = loaded.map((driver) => `${STORE}\\${driver}.dll`)
    const machine = machineWith({ platform: 'win32', libraries, programs: { powershell: [...adapters] } })
    expect(await findAdapter('dml', machine)).toMatchObject({ kind, name })
  })

  test('nothing is claimed without PowerShell', async () => {
    await expect(findAdapter('webgpu', machineWith({ platform: 'win32' }))).rejects.toThrow('cannot be proven')
  })
})
