// node-llama-cpp has a package of binaries for each platform. The lockfile lacks those for Apple silicon and Windows,
// which its registry did not have, and leaves out CUDA's for their size. This adds them, and changes no tracked file.
import { execSync } from 'node:child_process'
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'

export interface Target {
  platform: string
  arch: string
  cuda: boolean
}

const NAMES: Record<string, string> = { darwin: 'mac', win32: 'win', arm: 'armv7l' }

interface Manifest {
  version?: string
  optionalDependencies?: Record<string, string>
}

function manifestOf(folder: string): Manifest {
  const path = join(folder, 'package.json')
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : {}
}

/** The packages that this target needs and lacks, each with the version that node-llama-cpp asks for. */
export function missingBinaries(root: string, { platform, arch, cuda }: Target): [name: string, version: string][] {
  const modules = join(root, 'node_modules')
  if (!existsSync(join(modules, 'node-llama-cpp'))) return []
  const runtime = realpathSync(join(modules, 'node-llama-cpp'))
  const prefix = `@node-llama-cpp/${NAMES[platform] ?? platform}-${NAMES[arch] ?? arch}`
  return Object.entries(manifestOf(runtime).optionalDependencies ?? {}).filter(
    ([name, version]) =>
      name.startsWith(prefix) &&
      (cuda || !name.includes('-cuda')) &&
      [dirname(runtime), modules].every((folder) => manifestOf(join(folder, name)).version !== version),
  )
}

/** Puts them in the top node_modules, where Node looks after pnpm's own folders. */
export function installBinaries(root: string, target: Target): void {
  const missing = missingBinaries(root, target)
  if (missing.length === 0) return
  const modules = join(root, 'node_modules')
  const folder = mkdtempSync(join(modules, '.binaries-'))
  try {
    writeFileSync(join(folder, 'package.json'), JSON.stringify({ dependencies: Object.fromEntries(missing) }))
    execSync('npm install --ignore-scripts --no-audit --no-fund --loglevel=error', { cwd: folder, stdio: 'pipe' })
    for (const [name] of missing) {
      rmSync(join(modules, name), { recursive: true, force: true })
      mkdirSync(dirname(join(modules, name)), { recursive: true })
      renameSync(join(folder, 'node_modules', name), join(modules, name))
    }
  } catch (error) {
    const names = missing.map(([name, version]) => `${name}@${version}`).join(', ')
    const remedy = 'To compile llama.cpp in their place: pnpm exec node-llama-cpp source download'
    throw new Error(`llamaCpp() needs ${names}, which did not install. ${remedy}\n${(error as Error).message}`, {
      cause: error,
    })
  } finally {
    rmSync(folder, { recursive: true, force: true })
  }
}
