import type { Machine } from '../../../../src/backends/onnx/machine.ts'

interface Facts extends Partial<Pick<Machine, 'platform' | 'env' | 'processor'>> {
  libraries?: string[]
  open?: string[]
  files?: Record<string, string>
  /** What each program prints. One that is not here fails. */
  programs?: Record<string, string[]>
}

export function machineWith({ libraries = [], open = [], files = {}, programs = {}, ...rest }: Facts): Machine {
  return {
    platform: 'linux',
    env: {},
    processor: 'a processor',
    libraries: async () => libraries,
    openFiles: async () => open,
    read: async (path) => files[path] ?? '',
    output: async (program) => programs[program],
    ...rest,
  }
}

export const H100 = '0, GPU-aaaa-1, NVIDIA H100 PCIe'
