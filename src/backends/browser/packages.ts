// The installed files that a bundler would give to the app.
import { readdirSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { GateInputError, isRecord } from '../../base/errors.ts'
import { manifestOf, missingPackage } from '../../formats/peer.ts'
import type { BackendIdentity } from '../backend.ts'
import { type BrowserOptions, RUNTIME } from './options.ts'
import { browserVersion } from './program.ts'

export interface WebPackage {
  name: string
  version: string
  /** With links followed, as pnpm needs for the package to find its own dependencies. */
  folder: string
  exports: unknown
}

/** The copy that `importer` gets. Default: the project's, which is this package's peer. */
export function findPackage(name: string, importer?: WebPackage): WebPackage | undefined {
  const manifest = manifestOf(name, importer && join(importer.folder, 'package.json'))
  return manifest && { name, version: manifest.version, folder: dirname(manifest.path), exports: manifest.exports }
}

export function needPackage(name: string, neededBy: string, importer?: WebPackage): WebPackage {
  const found = findPackage(name, importer)
  if (found) return found
  throw missingPackage(name, neededBy)
}

function forBrowser(target: unknown): string | undefined {
  if (!isRecord(target)) return typeof target === 'string' ? target : undefined
  const met = Object.keys(target).filter((condition) => ['browser', 'import', 'default'].includes(condition))
  return met.map((condition) => forBrowser(target[condition])).find(Boolean)
}

/** The file that `import specifier` gives in a browser. */
export function moduleFile({ name, version, folder, exports }: WebPackage, specifier: string = name): string {
  const bySubpath = isRecord(exports) && '.' in exports ? exports : { '.': exports }
  const target = forBrowser(bySubpath[`.${specifier.slice(name.length)}`])
  if (!target) throw new GateInputError(`${name} ${version} has no import ${specifier} for a browser`)
  return join(folder, target)
}

/** An import of onnxruntime-web, and then the WebAssembly and workers that it names. */
export function runtimeFiles(runtime: WebPackage, entry: string): string[] {
  const file = moduleFile(runtime, entry)
  const source = readFileSync(file, 'utf8')
  const named = readdirSync(dirname(file)).filter((name) => {
    const stem = /^(ort-wasm.*)\.(wasm|mjs)$/.exec(name)?.[1]
    return stem && name !== basename(file) && [`${stem}.wasm`, `${stem}.mjs`].some((one) => source.includes(one))
  })
  return [file, ...named.map((name) => join(dirname(file), name))]
}

/** The versions of these packages and of the browser, as far as they are installed. */
export async function browserIdentity(
  options: BrowserOptions,
  packages: (WebPackage | undefined)[],
): Promise<Pick<BackendIdentity, 'runtime' | 'versions'>> {
  const chromium = await browserVersion(options)
  const found = [...packages.flatMap((one) => (one ? [[one.name, one.version]] : [])), ['Chromium', chromium]]
  const versions = found.filter(([, version]) => version) as [string, string][]
  if (!versions.some(([name]) => name === RUNTIME)) return {}
  return { runtime: versions.map((one) => one.join(' ')).join(', '), versions: Object.fromEntries(versions) }
}
