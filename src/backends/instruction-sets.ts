import { execFile } from 'node:child_process'
import { readFile } from 'node:fs/promises'
import { promisify } from 'node:util'

/** Those by which a runtime picks its kernels for int8 and 16-bit floats, as Linux and macOS name them. */
const DECISIVE =
  /^(sse4_1|avx(1_0|2|2_0)?|f16c|fma|avx512(f|bw|vl)|avx(512)?_?(vnni\w*|bf16|fp16)|amx_\w+|asimd(dp|hp)?|neon|dotprod|fp16|i8mm|bf16|s[vm]e2?)$/

/** From /proc/cpuinfo, or from `sysctl hw.optional`. */
export function instructionSetsIn(report: string): string[] {
  const flags = /^(?:flags|Features)\s*:(.*)$/m.exec(report)?.[1]!.split(/\s+/)
  const named = flags ?? Array.from(report.matchAll(/^hw\.optional\.(?:arm\.FEAT_)?(\w+): 1$/gm), ([, name]) => name!)
  return [...new Set(named.map((name) => name.toLowerCase()))].filter((name) => DECISIVE.test(name)).sort()
}

/** Empty where the system does not say, as on Windows. */
export async function instructionSets(): Promise<string[]> {
  const report =
    process.platform === 'darwin'
      ? promisify(execFile)('sysctl', ['hw.optional']).then(({ stdout }) => stdout)
      : readFile('/proc/cpuinfo', 'utf8')
  return instructionSetsIn(await report.catch(() => ''))
}
