import { execFileSync } from 'node:child_process'
import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { dirname, join } from 'node:path'
import { buildKernels, hashFolder } from './build-kernels.ts'
import { buildPage } from './build-page.ts'

const root = join(import.meta.dirname, '..')
const tsc = join(dirname(createRequire(import.meta.url).resolve('typescript/package.json')), 'bin', 'tsc')
const stamp = join(root, 'dist', '.built-from')

await buildKernels(join(root, 'src'))
await buildPage(join(root, 'src'))

// Every script builds first. One that finds nothing changed leaves dist/ alone, since another may be running from it.
const inputs = hashFolder(join(root, 'src'), [join(root, 'tsconfig.json'), join(root, 'pnpm-lock.yaml')])
if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== inputs) {
  rmSync(join(root, 'dist'), { recursive: true, force: true })
  try {
    execFileSync(process.execPath, [tsc], { cwd: root, stdio: 'inherit' })
  } catch {
    process.exit(1)
  }
  chmodSync(join(root, 'dist', 'cli', 'bin.js'), 0o755)
  writeFileSync(stamp, inputs)
}
