import { existsSync, realpathSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { GateInputError, messageOf } from '../base/errors.ts'
import { printableLines } from '../base/text.ts'

const INSTALL_COMMANDS: Record<string, string> = { pnpm: 'pnpm add -D', yarn: 'yarn add -D', bun: 'bun add -d' }

/** In the package manager that started this process. */
export function installCommand(name: string): string {
  const manager = process.env.npm_config_user_agent?.split('/')[0] ?? ''
  return `${INSTALL_COMMANDS[manager] ?? 'npm install -D'} ${name}`
}

export function missingPackage(name: string, neededBy: string): GateInputError {
  return new GateInputError(`${neededBy} needs the package ${name}. Install it: ${installCommand(name)}`)
}

/**
 * Imports an optional native package on first use, as in `loadPeer('sharp', 'toMatchImage', () => import('sharp'))`.
 * A missing one gives the command that installs it.
 */
export async function loadPeer<T>(name: string, neededBy: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load()
  } catch (cause) {
    const missing = new RegExp(`(Cannot find (package|module)|Could not resolve) ['"]${name}['"/]`).test(
      messageOf(cause),
    )
    if (missing) throw missingPackage(name, neededBy)
    if (CLASH.test(messageOf(cause))) throw new GateInputError(twoRuntimes(neededBy), { cause })
    const reason = printableLines(messageOf(cause), 6)
    throw new GateInputError(`${neededBy} needs the package ${name}, which is installed but does not load: ${reason}`, {
      cause,
    })
  }
}

const [RUNTIME, TRANSFORMERS] = ['onnxruntime-node', '@huggingface/transformers']

/** Each copy has a library of the same name, so the second one's binding is given the first one's library. */
const CLASH = /libonnxruntime.*version .VERS_[\d.]+. not found/

function twoRuntimes(neededBy: string): string {
  const transformers = manifestOf(TRANSFORMERS)
  const [ours, theirs] = [manifestOf(RUNTIME)?.version, transformers && manifestOf(RUNTIME, transformers.path)?.version]
  const cause = `${neededBy} cannot load ${RUNTIME}: another version of it is in this process, which can hold only one.`
  if (!ours || !theirs || ours === theirs) {
    return `${cause} Find both with "npm ls ${RUNTIME}", "pnpm why ${RUNTIME}" or "yarn why ${RUNTIME}", and install the one version that the other package asks for.`
  }
  return [
    `${cause} The project has ${ours}, and Transformers.js has ${theirs}. Install that one, so that both share it:`,
    `  npm install -D --save-exact ${RUNTIME}@${theirs}`,
    `  pnpm add -D --save-exact ${RUNTIME}@${theirs}`,
    `  yarn add -D --exact ${RUNTIME}@${theirs}`,
  ].join('\n')
}

/** The manifest of a package, which it may not export, as the file `from` would find it. */
export function manifestOf(
  name: string,
  from: string = import.meta.url,
): { path: string; version: string; exports: unknown } | undefined {
  const require = createRequire(from)
  const found = require.resolve
    .paths(name)
    ?.map((folder) => join(folder, name, 'package.json'))
    .find(existsSync)
  if (!found) return undefined
  const { version, exports } = require(found) as { version: string; exports: unknown }
  return { path: realpathSync(found), version, exports }
}

/** A recording is replayed where the peer is not installed. */
export function runtimeVersion(name: string): { runtime?: string } {
  const manifest = manifestOf(name)
  return manifest ? { runtime: `${name} ${manifest.version}` } : {}
}

/** The same for a peer, together with its own copy of the package that it runs on. */
export function peerVersions(name: string, inner: string): { runtime?: string; versions?: Record<string, string> } {
  const outer = manifestOf(name)
  if (!outer) return {}
  const own = manifestOf(inner, outer.path)
  const versions = { [name]: outer.version, ...(own && { [inner]: own.version }) }
  const runtime = Object.entries(versions).map((entry) => entry.join(' '))
  return { runtime: runtime.join(', '), versions }
}
