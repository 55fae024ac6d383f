// What the benchmarks share. They count CPU time, which another process on the machine hardly moves.
import { table } from '../dist/base/text.js'

export function cpuMs(): number {
  const { user, system } = process.cpuUsage()
  return (user + system) / 1000
}

/** The process's CPU time for one run, with the garbage collection that the run causes, and none left from before. */
export async function timed<T>(work: () => T | Promise<T>): Promise<{ ms: number; result: T }> {
  gc!()
  const start = cpuMs()
  const result = await work()
  return { ms: cpuMs() - start, result }
}

export function print(header: string[], rows: string[][]): void {
  console.log(`${table(header, rows).join('\n')}\n`)
}

export const held = (ratio: number, most: number): string[] => [ratio.toFixed(2), ratio <= most ? 'met' : 'MISSED']
