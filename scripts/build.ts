import { execFileSync } from 'node:child_process'
import { chmodSync, rmSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { buildKernels } from './build-kernels.ts'

const root = join(import.meta.dirname, '..')
const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin', 'tsc')

await buildKernels(join(root, 'src'))
rmSync(join(root, 'dist'), { recursive: true, force: true })
try {
  execFileSync(process.execPath, [tsc], { cwd: root, stdio: 'inherit' })
} catch {
  process.exit(1)
}
chmodSync(join(root, 'dist', 'cli', 'bin.js'), 0o755)
