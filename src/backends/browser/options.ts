import { checkOptions, given, is, rule, type Rule } from '../../base/options.ts'

export interface BrowserOptions {
  /** The import of onnxruntime-web that the app uses, such as `onnxruntime-web/webgpu`. Each has its own kernels. */
  entry?: string
  /** Chromium, Chrome or Edge: a path, or a name on the `PATH`. Default: `MODEL_GATES_BROWSER`, else the first found. */
  command?: string
  /** More flags for the browser. */
  args?: readonly string[]
  /** The most milliseconds that the page may take to load a model, or for one call. Default 300,000. */
  timeout?: number
}

export type BrowserSetting = boolean | BrowserOptions | undefined

export const RUNTIME = 'onnxruntime-web'
const ENTRIES = ['', '/wasm', '/webgpu', '/jspi', '/all'].map((subpath) => RUNTIME + subpath)

export const isBrowserSetting: Rule = is.either(is.boolean, is.object)

/** `webgpu` and `/webgpu` are short for `onnxruntime-web/webgpu`. */
const wholeEntry = (entry: string): string =>
  entry.startsWith(RUNTIME) ? entry : `${RUNTIME}/${entry.replace(/^\.?\//, '')}`

export const isEntry: Rule = rule(
  `one of ${ENTRIES.join(', ')}`,
  (value) => typeof value === 'string' && ENTRIES.includes(wholeEntry(value)),
)

/** The checked options, or `undefined` for a model that runs in Node. */
export function readBrowser(where: string, setting: BrowserSetting): BrowserOptions | undefined {
  if (!setting) return undefined
  const options = setting === true ? {} : setting
  checkOptions(`${where}: browser`, options, {
    entry: isEntry,
    command: is.text,
    args: is.listOf(rule('a flag that starts with --', (arg) => typeof arg === 'string' && arg.startsWith('--'))),
    timeout: is.positive,
  })
  return options.entry ? { ...options, entry: wholeEntry(options.entry) } : options
}

/** For an identity: those that decide the outputs, and no path of one machine. */
export function browserSettings(setting: BrowserSetting, usualEntry?: string): Record<string, unknown> | undefined {
  if (!setting) return undefined
  const { entry = usualEntry, args } = setting === true ? {} : setting
  return given({ entry: entry && wholeEntry(entry), args })
}
