// What the project in the working directory has already, and writing to it without loss.
import { existsSync, readdirSync } from 'node:fs'
import { mkdir, readFile, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { fileError } from '../../formats/files.ts'

/** Vitest prefers its own config to Vite's, so a new one beside a vite.config would hide that. */
export function findConfig(): string | undefined {
  const configs = readdirSync('.').filter((name) => /^vite(st)?\.config\.[cm]?[jt]s$/.test(name))
  return configs.find((name) => name.startsWith('vitest')) ?? configs[0]
}

/** Empty when there is no such file. */
export const textOf = (name: string): Promise<string> => readFile(name, 'utf8').catch(() => '')

/** The nearest folder that holds `name`, from this one upwards. */
export function folderWith(name: string, folder: string = process.cwd()): string | undefined {
  if (existsSync(join(folder, name))) return folder
  return dirname(folder) === folder ? undefined : folderWith(name, dirname(folder))
}

// By folder: these packages do not all export a file that `require.resolve` can find.
export const isInstalled = (name: string): boolean => folderWith(join('node_modules', name)) !== undefined

export async function isModulePackage(): Promise<boolean> {
  return /"type"\s*:\s*"module"/.test(await textOf('package.json'))
}

/** `model-gates.test.ts`, or a numbered name when that holds another gate. */
export async function gateFileFor(source: string, number = 1): Promise<string> {
  const name = `model-gates${number > 1 ? `-${number}` : ''}.test.ts`
  return existsSync(name) && (await textOf(name)) !== source ? gateFileFor(source, number + 1) : name
}

/** False when the file is already there. */
export async function writeNew(name: string, text: string): Promise<boolean> {
  try {
    await mkdir(dirname(name), { recursive: true })
    await writeFile(name, text, { flag: 'wx' })
    return true
  } catch (error) {
    if (existsSync(name) && (error as NodeJS.ErrnoException).code === 'EEXIST') return false
    throw fileError('write', name, error)
  }
}
