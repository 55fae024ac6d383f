import { join } from 'node:path'
import { installBinaries } from './llama-binaries.ts'

const cuda = process.argv.includes('--cuda')
try {
  installBinaries(join(import.meta.dirname, '..'), { platform: process.platform, arch: process.arch, cuda })
} catch (error) {
  console.error((error as Error).message)
  // As with any optional package, everything that does not need it still installs.
  if (cuda) process.exitCode = 1
}
