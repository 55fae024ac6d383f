import { createHash } from 'node:crypto'
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'

/**
 * Compiles each `assembly/index.ts` under `source`, with the `asconfig.json` beside it, into a `wasm.generated.ts` next
 * to that folder. The bytes travel as base64 in a module, so that loading them needs no file system.
 */
export async function buildKernels(source: string): Promise<void> {
  const folders = readdirSync(source, { recursive: true, encoding: 'utf8' })
    .filter((path) => basename(path) === 'assembly')
    .map((path) => join(source, path))

  for (const folder of folders) {
    const output = join(dirname(folder), 'wasm.generated.ts')
    const header = `// Built from ./assembly (${hashFolder(folder)}) by \`pnpm build\`.\n`
    if (existsSync(output) && readFileSync(output, 'utf8').startsWith(header)) continue
    const base64 = Buffer.from(await compile(folder)).toString('base64')
    writeFileSync(output, `${header}export const wasmBase64: string = '${base64}'\n`)
  }
}

/** A digest of every file under `folder`, and of `others`. */
export function hashFolder(folder: string, others: string[] = []): string {
  const hash = createHash('sha256')
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort()
  for (const name of names)
    if (statSync(join(folder, name)).isFile()) hash.update(name).update(readFileSync(join(folder, name)))
  for (const path of others) hash.update(readFileSync(path))
  return hash.digest('hex').slice(0, 16)
}

async function compile(folder: string): Promise<Uint8Array> {
  const { default: asc } = await import('assemblyscript/asc')
  let binary: Uint8Array | undefined
  const { error } = await asc.main(['index.ts', '--baseDir', folder, '--outFile', 'kernel.wasm'], {
    stderr: process.stderr,
    writeFile(_name: string, contents: Uint8Array | string) {
      if (typeof contents !== 'string') binary = contents
    },
  })
  if (error || !binary) throw new Error(`${folder} does not compile`)
  return binary
}
