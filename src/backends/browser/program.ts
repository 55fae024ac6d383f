// Which browser, and which version of it.
import { execFile } from 'node:child_process'
import { accessSync, constants, readdirSync, statSync } from 'node:fs'
import { basename, delimiter, dirname, resolve } from 'node:path'
import { promisify } from 'node:util'
import { GateInputError } from '../../base/errors.ts'
import { showPath } from '../../formats/files.ts'
import type { BrowserOptions } from './options.ts'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome', 'microsoft-edge']
const VERSION = /\d+(\.\d+){3}/

/** Where installers put a browser that they leave off the `PATH`. */
const INSTALLED: Record<string, string[]> = {
  darwin: ['Google Chrome', 'Chromium', 'Microsoft Edge'].map(
    (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
  ),
  win32: [
    String.raw`C:\Program Files\Google\Chrome\Application\chrome.exe`,
    String.raw`C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe`,
  ],
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

function placesOf(name: string): string[] {
  if (basename(name) !== name) return [resolve(name)]
  const file = process.platform === 'win32' ? name.replace(/(\.exe)?$/i, '.exe') : name
  return (process.env.PATH ?? '').split(delimiter).flatMap((folder) => (folder ? resolve(folder, file) : []))
}

const namedIn = ({ command }: BrowserOptions): string | undefined =>
  command ?? (process.env.MODEL_GATES_BROWSER || undefined)

export function findBrowser(options: BrowserOptions): string | undefined {
  const named = namedIn(options)
  return (named ? [named] : [...NAMES, ...(INSTALLED[process.platform] ?? [])]).flatMap(placesOf).find(isProgram)
}

export function needBrowser(where: string, options: BrowserOptions): string {
  const [found, named] = [findBrowser(options), namedIn(options)]
  if (found) return found
  const setting = options.command ? 'browser.command' : 'MODEL_GATES_BROWSER'
  throw new GateInputError(
    named
      ? `${where}: ${setting} is ${showPath(named)}, and no such program was found`
      : `${where}: browser needs Chromium, Chrome or Edge, and none is on the PATH. Install one, or give its path in MODEL_GATES_BROWSER or browser.command`,
  )
}

const versions = new Map<string, Promise<string | undefined>>()

/** It opens no page. A recording is replayed where there is no browser, so that is no error. */
export async function browserVersion(options: BrowserOptions): Promise<string | undefined> {
  const program = findBrowser(options)
  if (!program) return undefined
  const key = `${program} ${statSync(program).mtimeMs}`
  if (!versions.has(key)) versions.set(key, askVersion(program))
  return versions.get(key)
}

async function askVersion(program: string): Promise<string | undefined> {
  // There `--version` opens a window. A folder or a manifest beside the program is named after the version.
  if (process.platform === 'win32') return VERSION.exec(readdirSync(dirname(program)).join(' '))?.[0]
  const asked = await promisify(execFile)(program, ['--version'], { timeout: 60_000 }).catch(() => undefined)
  return VERSION.exec(asked?.stdout ?? '')?.[0]
}
