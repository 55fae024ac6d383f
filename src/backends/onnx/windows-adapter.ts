import { win32 } from 'node:path'
import { amongCards, type Device, gpuKind } from '../device.ts'
import type { Machine } from './machine.ts'

const LIST =
  "Get-CimInstance Win32_VideoController | ForEach-Object { ($_.PNPDeviceID, $_.InstalledDisplayDrivers, $_.Name) -join '|' }"

/** NVIDIA, AMD, Intel and Qualcomm. A virtual machine's adapter has its maker's id, whatever it is called. */
const GPU_MAKER = /^(PCI\\VEN_(10DE|1002|8086)|ACPI\\(VEN_)?QCOM)/i

const stem = (path: string): string => win32.basename(path.trim().toLowerCase(), '.dll')

/** An adapter can be in use only if this process has loaded its driver. */
export async function windowsAdapter(machine: Machine): Promise<Device> {
  const lines = await machine.output('powershell', ['-NoProfile', '-Command', LIST])
  if (!lines) throw new Error('PowerShell did not list the display adapters, so the device cannot be proven')
  const loaded = new Set((await machine.libraries()).map(stem))
  const used = lines.flatMap((line) => {
    const [id = '', drivers = '', name = ''] = line.split('|')
    const real = GPU_MAKER.test(id) && gpuKind(name) === 'hardware'
    return drivers.split(',').some((driver) => loaded.has(stem(driver))) ? [{ name, real }] : []
  })
  if (used.length === 0) {
    return { kind: 'software', name: 'Microsoft Basic Render Driver', note: "no display adapter's driver is loaded" }
  }
  const names = used.map(({ name }) => name)
  const kind = used.every(({ real }) => real) ? 'hardware' : 'software'
  return { kind, ...amongCards(names, 'the graphics settings of Windows, for node.exe') }
}
