import { execFile } from 'node:child_process'
import { readdir, readFile, readlink } from 'node:fs/promises'
import { promisify } from 'node:util'
import { cpuDevice } from '../cpu.ts'

/** What the system can be asked about its GPUs, and about this process's use of them. */
export interface Machine {
  platform: string
  env: Record<string, string | undefined>
  processor: string
  /** The paths of the libraries that this process has loaded. */
  libraries(): Promise<string[]>
  /** The paths of the files that this process has open, on Linux. */
  openFiles(): Promise<string[]>
  /** A file's text, or none when it cannot be read. */
  read(path: string): Promise<string>
  /** A program's lines, or `undefined` when it is absent or fails. */
  output(program: string, args: string[], env?: Record<string, string>): Promise<string[] | undefined>
}

export function thisMachine(): Machine {
  return {
    platform: process.platform,
    env: process.env,
    processor: cpuDevice().name,
    async libraries() {
      if (process.platform === 'linux') return (await readFile('/proc/self/maps', 'utf8')).match(/\/.*/g) ?? []
      return (process.report.getReport() as { sharedObjects: string[] }).sharedObjects
    },
    async openFiles() {
      const descriptors = await readdir('/proc/self/fd')
      return Promise.all(descriptors.map((fd) => readlink(`/proc/self/fd/${fd}`).catch(() => '')))
    },
    read: (path) => readFile(path, 'utf8').catch(() => ''),
    async output(program, args, env) {
      try {
        const { stdout } = await promisify(execFile)(program, args, {
          env: { ...process.env, ...env },
          timeout: 60_000,
        })
        return stdout
          .split('\n')
          .map((line) => line.trim())
          .filter(Boolean)
      } catch {
        return undefined
      }
    },
  }
}
