import { arch, cpus } from 'node:os'
import type { Device } from './device.ts'

export function cpuDevice(): Device {
  return { kind: 'cpu', name: cpus()[0]?.model.trim() || arch() }
}
